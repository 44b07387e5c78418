// Joint matrices. All values are small integers, so every product is exact in every type.
#include "tests/support/kernel_checks.hpp"

using namespace dpcxx::test;
using namespace sycl::ext::oneapi::experimental::matrix;
using sycl::half, sycl::sub_group, sycl::ext::oneapi::bfloat16;
namespace syclex = sycl::ext::oneapi::experimental;
namespace intel = sycl::ext::intel::experimental::matrix;

namespace {

template <typename T>
using Storage = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;

template <typename T> auto global(T *pointer) {
  return sycl::address_space_cast<sycl::access::address_space::global_space,
                                  sycl::access::decorated::no>(pointer);
}

/// Signed types get negative values, and unsigned bytes some above 127.
template <typename T> int valueAt(size_t row, size_t column, int salt) {
  const int value = int((row * 5 + column * 3 + row * column + salt) % 7);
  return std::is_same_v<T, uint8_t> ? value * 40 : value - 3;
}

template <typename T> size_t indexOf(layout order, size_t row, size_t column, size_t stride) {
  const size_t packing = order == layout::ext_intel_packed ? 4 / sizeof(T) : 1;
  return order == layout::col_major ? column * stride + row
                                    : row / packing * stride + column * packing + row % packing;
}

constexpr size_t Capacity = 2304;

/// D = A * B + C, with the factors in global or in local memory, and with even and odd strides.
template <typename A, typename B, typename C, typename D, size_t M, size_t N, size_t K,
          layout LayoutA, layout LayoutB>
void checkProduct(sycl::queue &queue) {
  INFO(M, "x", N, "x", K, " of ", sizeof(Storage<A>), " bytes");
  const auto a = sharedArray<Storage<A>>(queue, Capacity);
  const auto b = sharedArray<Storage<B>>(queue, Capacity);
  const auto c = sharedArray<C>(queue, Capacity);
  const auto d = sharedArray<D>(queue, Capacity);
  for (unsigned form = 0; form < 8; ++form) {
    const bool isLocal = form % 2;
    const layout order = form / 2 % 2 ? layout::col_major : layout::row_major;
    // NVIDIA's GPUs take no odd stride of `half`.
    const bool isOdd = form / 4 == 1 && !(std::is_same_v<A, half> && queue.get_device().is_gpu());
    const size_t stride = isOdd ? 65 : 64;
    INFO("form ", form);
    for (size_t i = 0; i < 32; ++i)
      for (size_t j = 0; j < 32; ++j) {
        if (i < M && j < K)
          a[indexOf<Storage<A>>(LayoutA, i, j, stride)] = valueAt<A>(i, j, 0);
        if (i < K && j < N)
          b[indexOf<Storage<B>>(LayoutB, i, j, stride)] = valueAt<B>(i, j, 1);
        c[indexOf<C>(order, i, j, stride)] = valueAt<C>(i, j, 2);
      }
    std::fill_n(d.get(), Capacity, D(999));
    queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<Storage<A>> localA(Capacity, handler);
      const sycl::local_accessor<Storage<B>> localB(Capacity, handler);
      handler.parallel_for(sycl::nd_range<1>(64, 64), [=, a = a.get(), b = b.get(), c = c.get(),
                                                       d = d.get()](sycl::nd_item<1> item) {
        for (size_t i = item.get_local_id(0); i < Capacity; i += 64) {
          localA[i] = a[i];
          localB[i] = b[i];
        }
        sycl::group_barrier(item.get_group());
        const sub_group g = item.get_sub_group();
        if (g.get_group_linear_id() != 1)
          return;
        joint_matrix<sub_group, A, use::a, M, K, LayoutA> left;
        joint_matrix<sub_group, B, use::b, K, N, LayoutB> right;
        joint_matrix<sub_group, C, use::accumulator, M, N> before;
        joint_matrix<sub_group, D, use::accumulator, M, N> after;
        if (isLocal) {
          constexpr auto Raw = sycl::access::decorated::no;
          joint_matrix_load(g, left, localA.template get_multi_ptr<Raw>(), stride);
          joint_matrix_load(g, right, localB.template get_multi_ptr<Raw>(), stride);
        } else {
          joint_matrix_load(g, left, global<const Storage<A>>(a), stride);
          joint_matrix_load(g, right, global(b), stride);
        }
        joint_matrix_load(g, before, global(c), stride, order);
        joint_matrix_mad(g, after, left, right, before);
        joint_matrix_store(g, after, global(d), stride, order);
      });
    });
    queue.wait();
    std::vector<double> expected(Capacity, double(D(999)));
    for (size_t i = 0; i < M; ++i)
      for (size_t j = 0; j < N; ++j) {
        int sum = valueAt<C>(i, j, 2);
        for (size_t k = 0; k < K; ++k)
          sum += valueAt<A>(i, k, 0) * valueAt<B>(k, j, 1);
        expected[indexOf<D>(order, i, j, stride)] = sum;
      }
    CHECK(std::equal(expected.begin(), expected.end(), d.get(),
                     [](double x, D y) { return x == double(y); }));
  }
}

constexpr layout Rows = layout::row_major, Columns = layout::col_major;

} // namespace

TEST_CASE("products of floating-point matrices") {
  sycl::queue queue;
  checkProduct<half, half, float, float, 16, 16, 16, Rows, Rows>(queue);
  checkProduct<half, half, half, half, 8, 32, 16, Columns, Columns>(queue);
  checkProduct<bfloat16, bfloat16, float, float, 32, 8, 16, Rows, Columns>(queue);
  checkProduct<precision::tf32, precision::tf32, float, float, 16, 16, 8, Rows, Rows>(queue);
  if (queue.get_device().has(sycl::aspect::fp64))
    checkProduct<double, double, double, double, 8, 8, 4, Columns, Columns>(queue);
}

TEST_CASE("products of bytes, and of shapes that no hardware has") {
  sycl::queue queue;
  checkProduct<int8_t, uint8_t, int32_t, int32_t, 8, 16, 32, Rows, Columns>(queue);
  checkProduct<half, half, half, float, 3, 8, 8, Rows, layout::ext_intel_packed>(queue);
}

TEST_CASE("a function sees each element once, and copies convert between uses and types") {
  sycl::queue queue;
  constexpr size_t Size = 16;
  const auto visits = sharedArray<int>(queue, Size * Size);
  const auto copied = sharedArray<int8_t>(queue, Size * Size);
  const auto result = sharedArray<float>(queue, Size * Size);
  queue
      .parallel_for(
          sycl::nd_range<1>(32, 32),
          [visits = visits.get(), copied = copied.get(),
           result = result.get()](sycl::nd_item<1> item) {
            const sub_group g = item.get_sub_group();
            if (g.get_group_linear_id() != 0)
              return;
            using Types = matrix_params<syclex::architecture::nvidia_gpu_sm_80, half, half, float>;
            Types::joint_matrix_c<sub_group> sum;
            Types::joint_matrix_b<sub_group, Rows> halves;
            joint_matrix<sub_group, int8_t, use::b, Size, Size, Rows> bytes;
            joint_matrix_fill(g, sum, 2);
            joint_matrix_fill(g, bytes, 1);
            intel::joint_matrix_apply(g, sum, [=](float &x, size_t row, size_t column) {
              x += float(row * 3 + column);
              sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                  visits[row * Size + column])++;
            });
            joint_matrix_copy(g, sum, halves);
            joint_matrix_apply(g, halves, bytes, [](half &x, int8_t &y) { y += int8_t(x); });
            intel::joint_matrix_store(g, bytes, global(copied), Size);
            joint_matrix_apply(g, sum, [](float &x) { x = -x; });
            joint_matrix_store(g, sum, global(result), Size, Rows);
          })
      .wait();
  size_t wrong = 0;
  for (size_t i = 0; i < Size * Size; ++i) {
    const int value = int(2 + i / Size * 3 + i % Size);
    wrong += visits[i] != 1 || copied[i] != value + 1 || result[i] != float(-value);
  }
  CHECK(wrong == 0);
}

TEST_CASE("tf32 rounds to nearest even, and the device lists its products") {
  CHECK(round_to_tf32(1 + 0x1p-11f) == 1);
  CHECK(round_to_tf32(1 + 0x3p-11f) == 1 + 0x1p-9f);
  CHECK(std::isnan(round_to_tf32(sycl::bit_cast<float>(0x7f800001))));
  const auto all = sycl::device().get_info<syclex::info::device::matrix_combinations>();
  CHECK(std::any_of(all.begin(), all.end(), [](const combination &one) {
    return one.atype == matrix_type::fp16 && one.dtype == matrix_type::fp32 && one.ksize == 16;
  }));
}
