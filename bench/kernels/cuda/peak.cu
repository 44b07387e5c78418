// The card's ceilings: the bandwidth of a large copy, and the rate of `float` multiply-adds.
#include "device.cuh"

using namespace bench;

constexpr int Chains = 8, Rounds = 8192, Blocks = 16384, Threads = 256;

__global__ void multiplyAdd(float *results, float factor) {
  float values[Chains];
  for (int chain = 0; chain < Chains; ++chain)
    values[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int round = 0; round < Rounds; ++round)
    for (float &value : values)
      value = value * factor + 1;
  float sum = 0;
  for (const float value : values)
    sum += value;
  results[blockIdx.x * Threads + threadIdx.x] = sum;
}

int main() {
  constexpr size_t Bytes = size_t{1} << 30;
  char *source = allocate<char>(Bytes), *destination = allocate<char>(Bytes);
  const double copySeconds =
      measure([&] { cudaMemcpyAsync(destination, source, Bytes, cudaMemcpyDefault); });
  report("peak", copySeconds, {2.0 * Bytes, "bytes"}, true);

  float *results = allocate<float>(Blocks * Threads);
  const double seconds = measure([&] { multiplyAdd<<<Blocks, Threads>>>(results, 0.5F); });
  report("peak", seconds, {2.0 * Chains * Rounds * Blocks * Threads, "flops"},
         isClose(download(results, 1)[0], 2 * Chains, 1e-6));
}
