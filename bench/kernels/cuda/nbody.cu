#include "../problems/nbody.hpp"
#include "device.cuh"

using namespace bench;

__global__ void attract(const Body *bodies, Body *pulls, int count) {
  __shared__ Body tile[Nbody::Tile];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Body self = bodies[i];
  Body pull = {};
  for (int start = 0; start < count; start += Nbody::Tile) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < Nbody::Tile; ++k) {
      const Body other = tile[k];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + Nbody::Softening);
      const float strength = other.mass * inverse * inverse * inverse;
      pull.x += dx * strength, pull.y += dy * strength, pull.z += dz * strength;
    }
    __syncthreads();
  }
  pulls[i] = pull;
}

int main(int argc, char **argv) {
  const Nbody problem(argc, argv);
  const Body *bodies = upload(problem.bodies);
  Body *pulls = allocate<Body>(problem.count);
  const double seconds = measure(
      [&] { attract<<<problem.count / Nbody::Tile, Nbody::Tile>>>(bodies, pulls, problem.count); });
  problem.report("nbody", seconds, download(pulls, problem.count));
}
