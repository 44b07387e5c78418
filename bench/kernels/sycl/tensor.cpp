#include "../problems/tensor.hpp"
#include "device.hpp"

using namespace bench;
using namespace sycl::ext::oneapi::experimental::matrix;
using sycl::half, sycl::sub_group;
using P = Tensor<half>;
using Sums = joint_matrix<sub_group, float, use::accumulator, P::Piece, P::Piece>[2][4];

template <typename T> static auto global(T *pointer) { return sycl::raw_global_ptr<T>(pointer); }

template <typename Pointer>
[[gnu::always_inline]] static inline void addPieces(sub_group warp, Sums &sums, Pointer a,
                                                    int strideA, Pointer b, int strideB) {
  joint_matrix<sub_group, half, use::a, P::Piece, P::Piece, layout::row_major> left[2];
  joint_matrix<sub_group, half, use::b, P::Piece, P::Piece, layout::row_major> right;
  for (int i = 0; i < 2; ++i)
    joint_matrix_load(warp, left[i], a + i * P::Piece * strideA, strideA);
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    joint_matrix_load(warp, right, b + j * P::Piece, strideB);
    for (int i = 0; i < 2; ++i)
      joint_matrix_mad(warp, sums[i][j], left[i], right, sums[i][j]);
  }
}

template <bool Tiled> static void multiply(const P &problem, const char *name) {
  const int n = problem.n;
  const half *a = upload(problem.a), *b = upload(problem.b);
  float *c = allocate<float>(n * n);
  const sycl::nd_range<2> shape(sycl::range<2>(n / P::Block, n / P::Block * P::Threads),
                                sycl::range<2>(1, P::Threads));
  const double seconds = measure([&] {
    queue().submit([&](sycl::handler &handler) {
      const sycl::local_accessor<half> aTile(Tiled * P::Block * P::StrideA, handler),
          bTile(Tiled * P::Depth * P::StrideB, handler);
      handler.parallel_for(shape, [=](sycl::nd_item<2> item) [[sycl::reqd_sub_group_size(32)]] {
        const sub_group warp = item.get_sub_group();
        const int thread = item.get_local_id(1), y = thread / 64 * 32, x = thread / 32 % 2 * 64;
        const int top = item.get_group(0) * P::Block, side = item.get_group(1) * P::Block;
        Sums sums;
        for (auto &row : sums)
          for (auto &sum : row)
            joint_matrix_fill(warp, sum, 0);
        for (int start = 0; start < n; start += Tiled ? P::Depth : P::Piece) {
          if constexpr (Tiled) {
            for (int round = 0; round < 2; ++round) {
              const int i = thread + round * P::Threads;
              *(P::Eight *)&aTile[i / 4 * P::StrideA + i % 4 * 8] =
                  *(const P::Eight *)&a[(top + i / 4) * n + start + i % 4 * 8];
              *(P::Eight *)&bTile[i / 16 * P::StrideB + i % 16 * 8] =
                  *(const P::Eight *)&b[(start + i / 16) * n + side + i % 16 * 8];
            }
            sycl::group_barrier(item.get_group());
#pragma unroll
            for (int k = 0; k < P::Depth; k += P::Piece)
              addPieces(warp, sums, aTile.get_pointer() + y * P::StrideA + k, P::StrideA,
                        bTile.get_pointer() + k * P::StrideB + x, P::StrideB);
            sycl::group_barrier(item.get_group());
          } else {
            addPieces(warp, sums, global(a + (top + y) * n + start), n,
                      global(b + start * n + side + x), n);
          }
        }
#pragma unroll
        for (int i = 0; i < 8; ++i)
          joint_matrix_store(
              warp, sums[i / 4][i % 4],
              global(c + (top + y + i / 4 * P::Piece) * n + side + x + i % 4 * P::Piece), n,
              layout::row_major);
      });
    });
  });
  problem.report(name, seconds, download(c, n * n));
}

int main(int argc, char **argv) {
  const P problem(argc, argv);
  multiply<true>(problem, "tensor/local");
  multiply<false>(problem, "tensor/global");
}
