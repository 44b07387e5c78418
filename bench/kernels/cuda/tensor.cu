#include "../problems/tensor.hpp"
#include "device.cuh"

#include <mma.h>

using namespace bench;
using namespace nvcuda::wmma;
using P = Tensor<half>;
using Sums = fragment<accumulator, P::Piece, P::Piece, P::Piece, float>[2][4];

__device__ static void addPieces(Sums &sums, const half *a, int strideA, const half *b,
                                 int strideB) {
  fragment<matrix_a, P::Piece, P::Piece, P::Piece, half, row_major> left[2];
  fragment<matrix_b, P::Piece, P::Piece, P::Piece, half, row_major> right;
  for (int i = 0; i < 2; ++i)
    load_matrix_sync(left[i], a + i * P::Piece * strideA, strideA);
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    load_matrix_sync(right, b + j * P::Piece, strideB);
    for (int i = 0; i < 2; ++i)
      mma_sync(sums[i][j], left[i], right, sums[i][j]);
  }
}

template <bool Tiled> __global__ void kernel(const half *a, const half *b, float *c, int n) {
  const int thread = threadIdx.x, y = thread / 64 * 32, x = thread / 32 % 2 * 64;
  const int top = blockIdx.y * P::Block, side = blockIdx.x * P::Block;
  Sums sums;
  for (auto &row : sums)
    for (auto &sum : row)
      fill_fragment(sum, 0);
  for (int start = 0; start < n; start += Tiled ? P::Depth : P::Piece) {
    if constexpr (Tiled) {
      __shared__ __align__(32) half aTile[P::Block * P::StrideA], bTile[P::Depth * P::StrideB];
      for (int round = 0; round < 2; ++round) {
        const int i = thread + round * P::Threads;
        *(P::Eight *)&aTile[i / 4 * P::StrideA + i % 4 * 8] =
            *(const P::Eight *)&a[(top + i / 4) * n + start + i % 4 * 8];
        *(P::Eight *)&bTile[i / 16 * P::StrideB + i % 16 * 8] =
            *(const P::Eight *)&b[(start + i / 16) * n + side + i % 16 * 8];
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < P::Depth; k += P::Piece)
        addPieces(sums, aTile + y * P::StrideA + k, P::StrideA, bTile + k * P::StrideB + x,
                  P::StrideB);
      __syncthreads();
    } else {
      addPieces(sums, a + (top + y) * n + start, n, b + start * n + side + x, n);
    }
  }
#pragma unroll
  for (int i = 0; i < 8; ++i)
    store_matrix_sync(c + (top + y + i / 4 * P::Piece) * n + side + x + i % 4 * P::Piece,
                      sums[i / 4][i % 4], n, mem_row_major);
}

template <bool Tiled> static void multiply(const P &problem, const char *name) {
  const int n = problem.n;
  const half *a = upload(problem.a), *b = upload(problem.b);
  float *c = allocate<float>(n * n);
  const double seconds =
      measure([&] { kernel<Tiled><<<dim3(n / P::Block, n / P::Block), P::Threads>>>(a, b, c, n); });
  problem.report(name, seconds, download(c, n * n));
}

int main(int argc, char **argv) {
  const P problem(argc, argv);
  multiply<true>(problem, "tensor/local");
  multiply<false>(problem, "tensor/global");
}
