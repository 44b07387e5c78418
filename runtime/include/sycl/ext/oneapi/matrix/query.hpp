// Which products of joint matrices a device has.
#pragma once

#include <sycl/detail/architectures.hpp>
#include <sycl/device.hpp>
#include <sycl/ext/oneapi/matrix/matrix.hpp>

namespace sycl::ext::oneapi::experimental {
namespace matrix {

enum class matrix_type {
  bf16,
  fp16,
  tf32,
  fp32,
  fp64,
  sint8,
  sint16,
  sint32,
  sint64,
  uint8,
  uint16,
  uint32,
  uint64
};

struct combination {
  size_t max_msize, max_nsize, max_ksize;
  size_t msize, nsize, ksize;
  matrix_type atype, btype, ctype, dtype;
};

/// Every shape works on every architecture, so only the types can be wrong.
template <architecture, typename Ta, typename Tb, typename Tc, typename Td = Tc, size_t sM = 0,
          size_t sN = 0, size_t sK = 0>
struct matrix_params {
  static_assert(sycl::detail::matrix_product<Ta, Tb, Tc, Td>::is_valid,
                "joint_matrix_mad does not take these types");
  static_assert((sM == 0) == (sN == 0) && (sM == 0) == (sK == 0), "give all three sizes, or none");

  static constexpr size_t M = sM != 0 ? sM : std::is_same_v<Ta, double> ? 8 : 16;
  static constexpr size_t N = sN != 0 ? sN : M;
  static constexpr size_t K = sK != 0                                        ? sK
                              : sizeof(sycl::detail::matrix_storage<Ta>) < 4 ? M
                                                                             : M / 2;

  template <typename Group, layout Layout>
  using joint_matrix_a = joint_matrix<Group, Ta, use::a, M, K, Layout>;
  template <typename Group, layout Layout>
  using joint_matrix_b = joint_matrix<Group, Tb, use::b, K, N, Layout>;
  template <typename Group> using joint_matrix_c = joint_matrix<Group, Tc, use::accumulator, M, N>;
  template <typename Group> using joint_matrix_d = joint_matrix<Group, Td, use::accumulator, M, N>;
};

} // namespace matrix

namespace info::device {
DPCXX_DESCRIPTOR(matrix_combinations, std::vector<matrix::combination>, const sycl::device &);
} // namespace info::device

} // namespace sycl::ext::oneapi::experimental
