#include "../problems/options.hpp"
#include "device.cuh"

using namespace bench;

__device__ float normal(float x) { return 0.5F * erfcf(-x * Options::RootHalf); }

__global__ void priceOptions(const float *spot, const float *strike, const float *years,
                             float *calls, float *puts, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  const float price = spot[i], spread = Options::Volatility * sqrtf(years[i]);
  const float present = strike[i] * expf(-Options::Rate * years[i]);
  const float d = logf(price / present) / spread + 0.5F * spread;
  calls[i] = price * normal(d) - present * normal(d - spread);
  puts[i] = present * normal(spread - d) - price * normal(-d);
}

int main(int argc, char **argv) {
  const Options problem(argc, argv);
  const int count = problem.count;
  const float *spot = upload(problem.spot), *strike = upload(problem.strike),
              *years = upload(problem.years);
  float *calls = allocate<float>(count), *puts = allocate<float>(count);
  const double seconds = measure([&] {
    priceOptions<<<blocksFor(count, 256), 256>>>(spot, strike, years, calls, puts, count);
  });
  problem.report("options", seconds, download(calls, count), download(puts, count));
}
