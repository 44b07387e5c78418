#include "../problems/stencil.hpp"
#include "device.cuh"

using namespace bench;

__global__ void diffuse(const float *in, float *out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  const int y = blockIdx.y * blockDim.y + threadIdx.y + 1, z = blockIdx.z + 1;
  if (x >= n - 1 || y >= n - 1)
    return;
  const int i = (z * n + y) * n + x;
  out[i] = Stencil::Centre * in[i] +
           Stencil::Neighbour *
               (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

int main(int argc, char **argv) {
  const Stencil problem(argc, argv);
  const float *in = upload(problem.in);
  float *out = allocate<float>(problem.in.size());
  const dim3 block(128, 2),
      grid(blocksFor(problem.inner, block.x), blocksFor(problem.inner, block.y), problem.inner);
  const double seconds = measure([&] { diffuse<<<grid, block>>>(in, out, problem.n); });
  problem.report("stencil", seconds, download(out, problem.in.size()));
}
