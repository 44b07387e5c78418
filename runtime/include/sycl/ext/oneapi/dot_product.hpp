// sycl_ext_oneapi_dot_accumulate: the dot product of four bytes, plus an integer.
#pragma once

#include <sycl/detail/dot_bytes.hpp>
#include <sycl/detail/on_device.hpp>
#include <sycl/vec.hpp>

#define SYCL_EXT_ONEAPI_DOT_ACCUMULATE 1

namespace sycl::ext::oneapi {

#define DPCXX_DOT(A, ByteOfA, B, ByteOfB)                                                          \
  inline int32_t dot_acc(A a, B b, int32_t c) {                                                    \
    constexpr bool is_a_signed = std::is_signed_v<A>, is_b_signed = std::is_signed_v<B>;           \
    return int32_t(DPCXX_DEVICE_OR_HOST(                                                           \
        __dpcxx_dot_bytes(a, is_a_signed, b, is_b_signed, c),                                      \
        sycl::detail::portable::dot_bytes(a, is_a_signed, b, is_b_signed, c)));                    \
  }                                                                                                \
  template <int N = 4>                                                                             \
  int32_t dot_acc(const vec<ByteOfA, N> &a, const vec<ByteOfB, N> &b, int32_t c) {                 \
    return dot_acc(__builtin_bit_cast(A, a), __builtin_bit_cast(B, b), c);                         \
  }
DPCXX_DOT(int32_t, int8_t, int32_t, int8_t)
DPCXX_DOT(int32_t, int8_t, uint32_t, uint8_t)
DPCXX_DOT(uint32_t, uint8_t, int32_t, int8_t)
DPCXX_DOT(uint32_t, uint8_t, uint32_t, uint8_t)
#undef DPCXX_DOT

} // namespace sycl::ext::oneapi
