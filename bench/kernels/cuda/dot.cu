#include "../problems/dot.hpp"
#include "device.cuh"

using namespace bench;

constexpr int Threads = 256, Warps = Threads / 32;

__device__ double sumOverWarp(double value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(AllLanes, value, distance);
  return value;
}

__global__ void dot(const double *a, const double *b, int count, double *result) {
  __shared__ double warpSums[Warps];
  double sum = 0;
  for (int i = blockIdx.x * Threads + threadIdx.x; i < count; i += gridDim.x * Threads)
    sum += a[i] * b[i];
  sum = sumOverWarp(sum);
  if (threadIdx.x % 32 == 0)
    warpSums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = sumOverWarp(threadIdx.x < Warps ? warpSums[threadIdx.x] : 0);
    if (threadIdx.x == 0)
      atomicAdd(result, sum);
  }
}

int main(int argc, char **argv) {
  const Dot problem(argc, argv);
  const double *a = upload(problem.a), *b = upload(problem.b);
  double *result = allocate<double>(1);
  int multiprocessors;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const double seconds = measure([&] {
    cudaMemsetAsync(result, 0, sizeof(double));
    dot<<<8 * multiprocessors, Threads>>>(a, b, problem.count, result);
  });
  problem.report("dot", seconds, download(result, 1));
}
