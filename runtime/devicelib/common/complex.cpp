// What std::complex compiles to: the compiler's helpers for * and /, and C's complex functions.
// The float forms never use double, which a device may lack.

namespace {

template <typename T> struct Complex {
  T re, im;
};

#define DPCXX_REAL(name)                                                                           \
  template <typename T, typename... Rest> T name(T x, Rest... rest) {                              \
    if constexpr (sizeof(T) == sizeof(float))                                                      \
      return __builtin_##name##f(x, rest...);                                                      \
    else                                                                                           \
      return __builtin_##name(x, rest...);                                                         \
  }
DPCXX_REAL(asinh)
DPCXX_REAL(atan2)
DPCXX_REAL(copysign)
DPCXX_REAL(cos)
DPCXX_REAL(cosh)
DPCXX_REAL(exp)
DPCXX_REAL(fabs)
DPCXX_REAL(hypot)
DPCXX_REAL(log)
DPCXX_REAL(log1p)
DPCXX_REAL(sin)
DPCXX_REAL(sinh)
DPCXX_REAL(sqrt)
DPCXX_REAL(tan)
#undef DPCXX_REAL

template <typename T> constexpr T Infinity = __builtin_inff();

template <typename T> bool isInfinite(Complex<T> z) {
  return __builtin_isinf(z.re) || __builtin_isinf(z.im);
}

template <typename T> bool isFinite(Complex<T> z) {
  return __builtin_isfinite(z.re) && __builtin_isfinite(z.im);
}

template <typename T> bool isAllNan(Complex<T> z) {
  return __builtin_isnan(z.re) && __builtin_isnan(z.im);
}

/// For an infinite number, one of finite parts that points the same way; else NaNs become zeros.
template <typename T> Complex<T> direction(Complex<T> z) {
  const bool infinite = isInfinite(z);
  const auto part = [&](T x) {
    return infinite || __builtin_isnan(x) ? copysign(T(__builtin_isinf(x) ? 1 : 0), x) : x;
  };
  return {part(z.re), part(z.im)};
}

template <typename T> Complex<T> scaled(Complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

template <typename T> Complex<T> conjugate(Complex<T> z) { return {z.re, -z.im}; }
template <typename T> Complex<T> timesI(Complex<T> z) { return {-z.im, z.re}; }
template <typename T> Complex<T> overI(Complex<T> z) { return {z.im, -z.re}; }

template <typename T> Complex<T> plainProduct(Complex<T> z, Complex<T> w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

/// C requires an infinite result, not NaNs, where a factor is infinite.
template <typename T> Complex<T> product(Complex<T> z, Complex<T> w) {
  const Complex<T> result = plainProduct(z, w);
  if (isAllNan(result) && (isInfinite(z) || isInfinite(w)))
    return scaled(plainProduct(direction(z), direction(w)), Infinity<T>);
  return result;
}

/// Smith's method, which avoids the overflow of squaring the divisor.
template <typename T> Complex<T> smithQuotient(Complex<T> z, Complex<T> w) {
  if (fabs(w.re) < fabs(w.im)) {
    z = overI(z);
    w = overI(w);
  }
  const T ratio = w.im / w.re, divisor = w.re + w.im * ratio;
  return {(z.re + z.im * ratio) / divisor, (z.im - z.re * ratio) / divisor};
}

template <typename T> Complex<T> quotient(Complex<T> z, Complex<T> w) {
  const Complex<T> result = smithQuotient(z, w);
  if (!isAllNan(result))
    return result;
  if (w.re == 0 && w.im == 0)
    return scaled(z, copysign(Infinity<T>, w.re));
  if (isInfinite(z) && isFinite(w))
    return scaled(plainProduct(direction(z), conjugate(w)), Infinity<T>);
  if (isInfinite(w) && isFinite(z))
    return scaled(plainProduct(z, conjugate(direction(w))), T(0));
  return result;
}

template <typename T> Complex<T> exponential(Complex<T> z) {
  const T length = exp(z.re);
  return {length * cos(z.im), z.im == 0 ? z.im : length * sin(z.im)};
}

template <typename T> Complex<T> logarithm(Complex<T> z) {
  const T length = hypot(z.re, z.im);
  const bool isNearOne = length > T(0.75) && length < T(1.5);
  return {isNearOne ? log1p((z.re - 1) * (z.re + 1) + z.im * z.im) / 2 : log(length),
          atan2(z.im, z.re)};
}

template <typename T> Complex<T> power(Complex<T> z, Complex<T> w) {
  if (w.re == 0 && w.im == 0)
    return {1, 0};
  if (z.re == 0 && z.im == 0 && w.re > 0)
    return {0, 0};
  return exponential(product(w, logarithm(z)));
}

template <typename T> Complex<T> squareRoot(Complex<T> z) {
  if (__builtin_isinf(z.im))
    return {Infinity<T>, z.im};
  const T larger = sqrt(fabs(z.re) / 2 + hypot(z.re / 2, z.im / 2));
  if (larger == 0)
    return {0, z.im};
  const T smaller = fabs(z.im) / (2 * larger);
  return z.re >= 0 ? Complex<T>{larger, copysign(smaller, z.im)}
                   : Complex<T>{smaller, copysign(larger, z.im)};
}

template <typename T> Complex<T> projection(Complex<T> z) {
  return isInfinite(z) ? Complex<T>{Infinity<T>, copysign(T(0), z.im)} : z;
}

template <typename T> Complex<T> hyperbolicSine(Complex<T> z) {
  return {sinh(z.re) * cos(z.im), z.im == 0 ? z.im : cosh(z.re) * sin(z.im)};
}

template <typename T> Complex<T> hyperbolicCosine(Complex<T> z) {
  return {cosh(z.re) * cos(z.im), z.im == 0 ? z.im * copysign(T(1), z.re) : sinh(z.re) * sin(z.im)};
}

// The next five follow Kahan's formulas, which lose no accuracy near the branch cuts.

template <typename T> Complex<T> hyperbolicTangent(Complex<T> z) {
  constexpr T Saturated = sizeof(T) == sizeof(float) ? 11 : 22;
  if (fabs(z.re) > Saturated)
    return {copysign(T(1), z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re))};
  const T t = tan(z.im), s = sinh(z.re), secantSquared = 1 + t * t;
  const T divisor = 1 + secantSquared * s * s;
  return {secantSquared * sqrt(1 + s * s) * s / divisor, t / divisor};
}

template <typename T> Complex<T> arcSine(Complex<T> z) {
  const Complex<T> below = squareRoot<T>({1 - z.re, -z.im}),
                   above = squareRoot<T>({1 + z.re, z.im});
  return {atan2(z.re, plainProduct(below, above).re),
          asinh(plainProduct(conjugate(below), above).im)};
}

template <typename T> Complex<T> arcCosine(Complex<T> z) {
  const Complex<T> below = squareRoot<T>({1 - z.re, -z.im}),
                   above = squareRoot<T>({1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh(plainProduct(conjugate(above), below).im)};
}

template <typename T> Complex<T> areaCosine(Complex<T> z) {
  const Complex<T> angle = arcCosine(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <typename T> Complex<T> areaTangent(Complex<T> z) {
  const T x = fabs(z.re), gap = 1 - x;
  return {copysign(log1p(4 * x / (gap * gap + z.im * z.im)) / 4, z.re),
          atan2(2 * z.im, gap * (1 + x) - z.im * z.im) / 2};
}

} // namespace

#define DPCXX_COMPLEX(T, signature, expression)                                                    \
  extern "C" _Complex T signature {                                                                \
    const Complex<T> result = expression;                                                          \
    return __builtin_complex(result.re, result.im);                                                \
  }
#define DPCXX_PARTS(T, z) (Complex<T>{__real__ z, __imag__ z})
#define DPCXX_UNARY(T, name, outer, function, inner)                                               \
  DPCXX_COMPLEX(T, name(_Complex T z), outer(function(inner(DPCXX_PARTS(T, z)))))

#define DPCXX_FUNCTIONS(T, f, mode)                                                                \
  DPCXX_COMPLEX(T, __mul##mode##c3(T a, T b, T c, T d), (product<T>({a, b}, {c, d})))              \
  DPCXX_COMPLEX(T, __div##mode##c3(T a, T b, T c, T d), (quotient<T>({a, b}, {c, d})))             \
  DPCXX_COMPLEX(T, cpow##f(_Complex T z, _Complex T w),                                            \
                power(DPCXX_PARTS(T, z), DPCXX_PARTS(T, w)))                                       \
  extern "C" T cabs##f(_Complex T z) { return hypot(__real__ z, __imag__ z); }                     \
  extern "C" T carg##f(_Complex T z) { return atan2(__imag__ z, __real__ z); }                     \
  DPCXX_UNARY(T, cexp##f, , exponential, )                                                         \
  DPCXX_UNARY(T, clog##f, , logarithm, )                                                           \
  DPCXX_UNARY(T, csqrt##f, , squareRoot, )                                                         \
  DPCXX_UNARY(T, cproj##f, , projection, )                                                         \
  DPCXX_UNARY(T, csinh##f, , hyperbolicSine, )                                                     \
  DPCXX_UNARY(T, ccosh##f, , hyperbolicCosine, )                                                   \
  DPCXX_UNARY(T, ctanh##f, , hyperbolicTangent, )                                                  \
  DPCXX_UNARY(T, csin##f, overI, hyperbolicSine, timesI)                                           \
  DPCXX_UNARY(T, ccos##f, , hyperbolicCosine, timesI)                                              \
  DPCXX_UNARY(T, ctan##f, overI, hyperbolicTangent, timesI)                                        \
  DPCXX_UNARY(T, casin##f, , arcSine, )                                                            \
  DPCXX_UNARY(T, cacos##f, , arcCosine, )                                                          \
  DPCXX_UNARY(T, catan##f, overI, areaTangent, timesI)                                             \
  DPCXX_UNARY(T, casinh##f, overI, arcSine, timesI)                                                \
  DPCXX_UNARY(T, cacosh##f, , areaCosine, )                                                        \
  DPCXX_UNARY(T, catanh##f, , areaTangent, )

DPCXX_FUNCTIONS(float, f, s)
DPCXX_FUNCTIONS(double, , d)
