#include "../problems/scan.hpp"
#include "device.cuh"

using namespace bench;

constexpr int Tile = Scan::Tile;

__device__ unsigned scanWarp(unsigned value, int lane) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const unsigned before = __shfl_up_sync(AllLanes, value, distance);
    if (lane >= distance)
      value += before;
  }
  return value;
}

__global__ void scanTiles(const unsigned *in, unsigned *out, int count, unsigned *totals) {
  __shared__ unsigned warpSums[32];
  const int i = blockIdx.x * Tile + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  unsigned sum = scanWarp(i < count ? in[i] : 0, lane);
  if (lane == 31)
    warpSums[warp] = sum;
  __syncthreads();
  if (warp == 0)
    warpSums[lane] = scanWarp(lane < Tile / 32 ? warpSums[lane] : 0, lane);
  __syncthreads();
  if (warp > 0)
    sum += warpSums[warp - 1];
  if (i < count)
    out[i] = sum;
  if (threadIdx.x == Tile - 1)
    totals[blockIdx.x] = sum;
}

__global__ void addTotals(unsigned *out, int count, const unsigned *totals) {
  const int i = blockIdx.x * Tile + threadIdx.x;
  if (blockIdx.x > 0 && i < count)
    out[i] += totals[blockIdx.x - 1];
}

static void scan(const unsigned *in, unsigned *out, int count, unsigned *totals) {
  const int tiles = Scan::tilesFor(count);
  scanTiles<<<tiles, Tile>>>(in, out, count, totals);
  if (tiles == 1)
    return;
  scan(totals, totals, tiles, totals + tiles);
  addTotals<<<tiles, Tile>>>(out, count, totals);
}

int main(int argc, char **argv) {
  const Scan problem(argc, argv);
  unsigned *const sums = allocate<unsigned>(problem.count);
  unsigned *const totals = allocate<unsigned>(problem.scratchCount());
  const unsigned *const values = upload(problem.values);
  const double seconds = measure([&] { scan(values, sums, problem.count, totals); });
  problem.report("scan", seconds, download(sums, problem.count));
}
