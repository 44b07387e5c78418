#include "../problems/matmul.hpp"
#include "device.cuh"

using namespace bench;

constexpr int Tile = Matmul::Tile;

__global__ void multiply(const float *a, const float *b, float *c, int n) {
  __shared__ float aTile[Tile][Tile], bTile[Tile][Tile];
  const int y = threadIdx.y, x = threadIdx.x;
  const int row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += Tile) {
    aTile[y][x] = a[row * n + start + x];
    bTile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k)
      sum += aTile[y][k] * bTile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main(int argc, char **argv) {
  const Matmul problem(argc, argv);
  const int n = problem.n;
  const float *a = upload(problem.a), *b = upload(problem.b);
  float *c = allocate<float>(n * n);
  const double seconds =
      measure([&] { multiply<<<dim3(n / Tile, n / Tile), dim3(Tile, Tile)>>>(a, b, c, n); });
  problem.report("matmul", seconds, download(c, n * n));
}
