#include "../problems/triad.hpp"
#include "device.cuh"

using namespace bench;

__global__ void triad(double *a, const double *b, const double *c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    a[i] = b[i] + Triad::Scalar * c[i];
}

int main(int argc, char **argv) {
  const Triad problem(argc, argv);
  double *a = allocate<double>(problem.count);
  const double *b = upload(problem.b), *c = upload(problem.c);
  const double seconds =
      measure([&] { triad<<<blocksFor(problem.count, 256), 256>>>(a, b, c, problem.count); });
  problem.report("triad", seconds, download(a, problem.count));
}
