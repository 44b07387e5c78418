// Multiplies two matrices in pieces of 16 x 16. On an NVIDIA GPU that takes the tensor cores.
#include <sycl/sycl.hpp>

#include <iostream>

using namespace sycl::ext::oneapi::experimental::matrix;
using sycl::half, sycl::sub_group;

int main() {
  constexpr size_t Size = 64, Piece = 16;
  sycl::queue queue;
  const sycl::raw_global_ptr<half> a(sycl::malloc_shared<half>(Size * Size, queue));
  const sycl::raw_global_ptr<half> b(sycl::malloc_shared<half>(Size * Size, queue));
  const sycl::raw_global_ptr<float> c(sycl::malloc_shared<float>(Size * Size, queue));
  std::fill_n(a.get(), Size * Size, 2);
  std::fill_n(b.get(), Size * Size, 3);

  // Each work-group computes one piece of the result, with its first sub-group.
  const size_t width = queue.get_device().get_info<sycl::info::device::sub_group_sizes>().back();
  const sycl::nd_range<2> pieces({Size / Piece, Size / Piece * width}, {1, width});
  queue.parallel_for(pieces, [=](sycl::nd_item<2> item) {
    const sub_group group = item.get_sub_group();
    if (group.get_group_linear_id() != 0)
      return;
    const size_t row = item.get_group(0) * Piece, column = item.get_group(1) * Piece;
    joint_matrix<sub_group, half, use::a, Piece, Piece, layout::row_major> left;
    joint_matrix<sub_group, half, use::b, Piece, Piece, layout::row_major> right;
    joint_matrix<sub_group, float, use::accumulator, Piece, Piece> sum;
    joint_matrix_fill(group, sum, 0);
    for (size_t k = 0; k < Size; k += Piece) {
      joint_matrix_load(group, left, a + row * Size + k, Size);
      joint_matrix_load(group, right, b + k * Size + column, Size);
      joint_matrix_mad(group, sum, left, right, sum);
    }
    joint_matrix_store(group, sum, c + row * Size + column, Size, layout::row_major);
  });
  queue.wait();
  std::cout << std::count(c.get(), c.get() + Size * Size, 384.0f) << " elements are 384\n";
  sycl::free(a.get(), queue);
  sycl::free(b.get(), queue);
  sycl::free(c.get(), queue);
}
