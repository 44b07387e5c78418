#include "../problems/histogram.hpp"
#include "device.cuh"

using namespace bench;

constexpr int Bins = Histogram::Bins;

__global__ void countValues(const unsigned *values, int count, unsigned *bins) {
  __shared__ unsigned blockBins[Bins];
  blockBins[threadIdx.x] = 0;
  __syncthreads();
  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
    atomicAdd(&blockBins[values[i] % Bins], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], blockBins[threadIdx.x]);
}

int main(int argc, char **argv) {
  const Histogram problem(argc, argv);
  const unsigned *values = upload(problem.values);
  unsigned *bins = allocate<unsigned>(Bins);
  const double seconds = measure([&] {
    cudaMemsetAsync(bins, 0, Bins * sizeof(unsigned));
    countValues<<<problem.count / Histogram::ValuesPerItem / Bins, Bins>>>(values, problem.count,
                                                                           bins);
  });
  problem.report("histogram", seconds, download(bins, Bins));
}
