// The functions of sycl_ext_oneapi_complex for each element of an `marray`. Its operators need
// nothing: an `marray` has those of its elements.
#pragma once

#include <sycl/ext/oneapi/experimental/complex/scalar.hpp>
#include <sycl/marray.hpp>

namespace sycl::detail {

template <typename T> const T &element_at(const T &single, size_t) { return single; }
template <typename T, size_t N> const T &element_at(const marray<T, N> &all, size_t index) {
  return all[index];
}

template <size_t N, typename Function, typename... Operands>
auto map_elements(Function function, const Operands &...operands) {
  marray<decltype(function(detail::element_at(operands, 0)...)), N> results;
  for (size_t i = 0; i < N; ++i)
    results[i] = function(detail::element_at(operands, i)...);
  return results;
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

#define DPCXX_MAP(name, ...)                                                                       \
  sycl::detail::map_elements<N>([](const auto &...each) { return experimental::name(each...); },   \
                                __VA_ARGS__)
#define DPCXX_OF_EACH(Element, name)                                                               \
  template <typename T, size_t N> auto name(const marray<Element, N> &z) {                         \
    return DPCXX_MAP(name, z);                                                                     \
  }
#define DPCXX_UNARY(name) DPCXX_OF_EACH(complex<T>, name)
// Either operand may be a single value.
#define DPCXX_BINARY(name, X, Y)                                                                   \
  template <typename T, size_t N> auto name(const marray<X, N> &x, const marray<Y, N> &y) {        \
    return DPCXX_MAP(name, x, y);                                                                  \
  }                                                                                                \
  template <typename T, size_t N> auto name(const marray<X, N> &x, const Y &y) {                   \
    return DPCXX_MAP(name, x, y);                                                                  \
  }                                                                                                \
  template <typename T, size_t N> auto name(const X &x, const marray<Y, N> &y) {                   \
    return DPCXX_MAP(name, x, y);                                                                  \
  }

// clang-format off
DPCXX_UNARY(real) DPCXX_UNARY(imag) DPCXX_UNARY(abs) DPCXX_UNARY(arg) DPCXX_UNARY(norm)
DPCXX_UNARY(conj) DPCXX_UNARY(proj) DPCXX_UNARY(exp) DPCXX_UNARY(log) DPCXX_UNARY(log10)
DPCXX_UNARY(sqrt) DPCXX_UNARY(sin) DPCXX_UNARY(cos) DPCXX_UNARY(tan)
DPCXX_UNARY(asin) DPCXX_UNARY(acos) DPCXX_UNARY(atan) DPCXX_UNARY(sinh) DPCXX_UNARY(cosh)
DPCXX_UNARY(tanh) DPCXX_UNARY(asinh) DPCXX_UNARY(acosh) DPCXX_UNARY(atanh)
DPCXX_OF_EACH(T, proj) DPCXX_OF_EACH(T, polar)
DPCXX_BINARY(polar, T, T)
DPCXX_BINARY(pow, complex<T>, complex<T>)
DPCXX_BINARY(pow, complex<T>, T)
DPCXX_BINARY(pow, T, complex<T>)
#undef DPCXX_BINARY
#undef DPCXX_UNARY
#undef DPCXX_OF_EACH
#undef DPCXX_MAP

} // namespace sycl::ext::oneapi::experimental
