// Complex numbers of `half`, `float` and `double`. They compute as `std::complex` does, which
// kernels can use, and those of `half` in `float`.
#pragma once

#include <sycl/half.hpp>
#include <sycl/stream.hpp>

#include <complex>

namespace sycl::ext::oneapi::experimental {

template <typename T> class complex {
  static_assert(std::is_same_v<T, half> || std::is_same_v<T, float> || std::is_same_v<T, double>,
                "the parts of a complex number are half, float or double");
  using wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

public:
  using value_type = T;

  constexpr complex(T re = T(), T im = T()) : m_real(re), m_imag(im) {}
  template <typename X>
  constexpr complex(const complex<X> &z) : complex(T(z.real()), T(z.imag())) {}
  template <typename X>
  constexpr complex(const std::complex<X> &z) : complex(T(z.real()), T(z.imag())) {}
  template <typename X> constexpr operator std::complex<X>() const {
    return {X(m_real), X(m_imag)};
  }

  constexpr T real() const { return m_real; }
  constexpr T imag() const { return m_imag; }
  constexpr void real(T value) { m_real = value; }
  constexpr void imag(T value) { m_imag = value; }

  /// For the functions below.
  constexpr std::complex<wide> standard() const { return {wide(m_real), wide(m_imag)}; }

#define DPCXX_ARITHMETIC(op)                                                                       \
  friend complex operator op(const complex &a, const complex &b) {                                 \
    return a.standard() op b.standard();                                                           \
  }                                                                                                \
  friend complex operator op(const complex &a, T b) { return a.standard() op wide(b); }            \
  friend complex operator op(T a, const complex &b) { return wide(a) op b.standard(); }            \
  friend complex &operator op## = (complex & a, T b) { return a = a op b; }                        \
  friend complex &operator op## = (complex & a, const complex &b) { return a = a op b; }
  DPCXX_ARITHMETIC(+)
  DPCXX_ARITHMETIC(-)
  DPCXX_ARITHMETIC(*)
  DPCXX_ARITHMETIC(/)
#undef DPCXX_ARITHMETIC
  friend constexpr complex operator+(const complex &z) { return z; }
  friend constexpr complex operator-(const complex &z) { return {-z.m_real, -z.m_imag}; }

  friend constexpr bool operator==(const complex &a, const complex &b) {
    return a.m_real == b.m_real && a.m_imag == b.m_imag;
  }
  friend constexpr bool operator!=(const complex &a, const complex &b) { return !(a == b); }

  template <typename C, typename Traits>
  friend std::basic_istream<C, Traits> &operator>>(std::basic_istream<C, Traits> &in, complex &z) {
    if (std::complex<wide> read; in >> read)
      z = read;
    return in;
  }
  template <typename C, typename Traits>
  friend std::basic_ostream<C, Traits> &operator<<(std::basic_ostream<C, Traits> &out,
                                                   const complex &z) {
    return out << z.standard();
  }
  friend const stream &operator<<(const stream &out, const complex &z) {
    return out << "(" << z.m_real << "," << z.m_imag << ")";
  }

private:
  T m_real, m_imag;
};

#define DPCXX_FUNCTION(Result, name)                                                               \
  template <typename T> Result name(const complex<T> &z) { return Result(std::name(z.standard())); }
DPCXX_FUNCTION(T, abs)
DPCXX_FUNCTION(T, arg)
DPCXX_FUNCTION(T, norm)
DPCXX_FUNCTION(complex<T>, conj)
DPCXX_FUNCTION(complex<T>, proj)
DPCXX_FUNCTION(complex<T>, exp)
DPCXX_FUNCTION(complex<T>, log)
DPCXX_FUNCTION(complex<T>, log10)
DPCXX_FUNCTION(complex<T>, sqrt)
DPCXX_FUNCTION(complex<T>, sin)
DPCXX_FUNCTION(complex<T>, cos)
DPCXX_FUNCTION(complex<T>, tan)
DPCXX_FUNCTION(complex<T>, asin)
DPCXX_FUNCTION(complex<T>, acos)
DPCXX_FUNCTION(complex<T>, atan)
DPCXX_FUNCTION(complex<T>, sinh)
DPCXX_FUNCTION(complex<T>, cosh)
DPCXX_FUNCTION(complex<T>, tanh)
DPCXX_FUNCTION(complex<T>, asinh)
DPCXX_FUNCTION(complex<T>, acosh)
DPCXX_FUNCTION(complex<T>, atanh)
#undef DPCXX_FUNCTION

template <typename T> constexpr T real(const complex<T> &z) { return z.real(); }
template <typename T> constexpr T imag(const complex<T> &z) { return z.imag(); }

/// A real number counts as a complex one, and an integer as a `double`.
template <typename T>
using complex_of_real =
    std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, half>,
                     complex<std::conditional_t<std::is_integral_v<T>, double, T>>>;

#define DPCXX_OF_REAL(name)                                                                        \
  template <typename T, typename Z = complex_of_real<T>> auto name(T x) {                          \
    return experimental::name(Z(x));                                                               \
  }
DPCXX_OF_REAL(arg)
DPCXX_OF_REAL(norm)
DPCXX_OF_REAL(conj)
DPCXX_OF_REAL(proj)
DPCXX_OF_REAL(real)
DPCXX_OF_REAL(imag)
#undef DPCXX_OF_REAL

template <typename T> complex<T> polar(const T &rho, const T &theta = T()) {
  const auto parts = complex<T>(rho, theta).standard();
  return std::polar(parts.real(), parts.imag());
}

template <typename T, typename U,
          typename Result = complex<std::conditional_t<(sizeof(T) > sizeof(U)), T, U>>>
Result pow(const complex<T> &x, const complex<U> &y) {
  return std::pow(Result(x).standard(), Result(y).standard());
}
template <typename T, typename U, typename Z = complex_of_real<U>>
auto pow(const complex<T> &x, U y) {
  return experimental::pow(x, Z(y));
}
template <typename T, typename U, typename Z = complex_of_real<T>>
auto pow(T x, const complex<U> &y) {
  return experimental::pow(Z(x), y);
}

} // namespace sycl::ext::oneapi::experimental
