// What std::complex compiles to: the compiler's helpers for * and /, and C's complex functions.
// The float forms never use double, which a device may lack.
//
// Infinities, NaNs and signed zeros follow Annex G of the C standard. A result that is in range is
// not lost to an intermediate value that is not: near the ends of the range, operands are scaled
// by powers of two or the function's asymptote is used.
#include <sycl/detail/c_math.hpp>

#pragma clang fp contract(off)

namespace real = sycl::detail::scalar;

namespace {

using real::asinh, real::atan2, real::copysign, real::cos, real::cosh, real::exp, real::fabs,
    real::fma, real::fmax, real::fmin, real::hypot, real::log, real::log1p, real::pi, real::sin,
    real::sinh, real::sqrt, real::tan, real::tanh;

template <typename T> struct Complex {
  T re, im;
};

template <typename T> constexpr T byType(float single, double wide) {
  return static_cast<T>(sizeof(T) == sizeof(float) ? single : wide);
}

template <typename T> constexpr T Infinity = __builtin_inff();
template <typename T> constexpr T NotANumber = real::not_a_number<T>;
template <typename T> constexpr T Epsilon = byType<T>(__FLT_EPSILON__, __DBL_EPSILON__);
template <typename T> constexpr T SmallestNormal = byType<T>(__FLT_MIN__, __DBL_MIN__);
template <typename T> constexpr T Log2 = static_cast<T>(0.693147180559945309417);
/// Above this, the exponential function overflows or is about to.
template <typename T> constexpr T LargestExponent = byType<T>(88, 709);

template <typename T> T largerPart(Complex<T> z) { return fmax(fabs(z.re), fabs(z.im)); }

/// A factor that takes `z` away from the ends of the range: a sum of its parts then neither
/// overflows nor is subnormal. It is a power of four, so that its square root is exact.
template <typename T> T safeScale(Complex<T> z) {
  constexpr T Huge = byType<T>(__FLT_MAX__, __DBL_MAX__) / 4, Tiny = SmallestNormal<T> / Epsilon<T>;
  const T size = largerPart(z);
  return size > Huge ? T(0.25f) : size < Tiny ? 1 / (Epsilon<T> * Epsilon<T>) : 1;
}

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
/// i times the conjugate: it turns an odd hyperbolic function into the circular one.
template <typename T> Complex<T> swapped(Complex<T> z) { return {z.im, z.re}; }
template <typename T> Complex<T> overI(Complex<T> z) { return {z.im, -z.re}; }

template <typename T> Complex<T> plainProduct(Complex<T> z, Complex<T> w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

/// C requires an infinite result, not NaNs, where a factor is infinite or the product overflows.
template <typename T> Complex<T> product(Complex<T> z, Complex<T> w) {
  const Complex<T> result = plainProduct(z, w);
  if (isAllNan(result) &&
      (isInfinite(z) || isInfinite(w) || __builtin_isinf(largerPart(z) * largerPart(w))))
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
  const bool hasUnderflowed = w.im != 0 && fabs(ratio) < SmallestNormal<T>;
  const Complex<T> cross =
      hasUnderflowed ? scaled<T>({z.re / w.re, z.im / w.re}, w.im) : scaled(z, ratio);
  return {(z.re + cross.im) / divisor, (z.im - cross.re) / divisor};
}

template <typename T> Complex<T> quotient(Complex<T> z, Complex<T> w) {
  const T above = safeScale(z), below = safeScale(w);
  const Complex<T> result =
      above == 1 && below == 1
          ? smithQuotient(z, w)
          : scaled(smithQuotient(scaled(z, above), scaled(w, below)), below / above);
  if (!isAllNan(result))
    return result;
  if (w.re == 0 && w.im == 0)
    return scaled(z, copysign(Infinity<T>, w.re));
  if (isInfinite(z) && isFinite(w))
    return scaled(plainProduct(direction(z), conjugate(w)), Infinity<T>);
  if (isInfinite(w) && isFinite(z))
    return scaled(plainProduct(scaled(z, above), conjugate(direction(w))), T(0));
  return result;
}

/// `factor` * exp(`x`) * `z`, where exp(`x`) alone would overflow.
template <typename T> Complex<T> timesLargeExponential(Complex<T> z, T x, T factor) {
  const T root = exp(x / 4);
  return scaled(scaled(scaled(scaled(z, root), root), root * factor), root);
}

template <typename T> Complex<T> exponential(Complex<T> z) {
  if (z.im == 0)
    return {exp(z.re), z.im};
  if (__builtin_isinf(z.re) && !__builtin_isfinite(z.im))
    return z.re < 0 ? Complex<T>{0, copysign(T(0), z.im)} : Complex<T>{z.re, NotANumber<T>};
  const Complex<T> turn = {cos(z.im), sin(z.im)};
  return z.re > LargestExponent<T> ? timesLargeExponential(turn, z.re, T(1))
                                   : scaled(turn, exp(z.re));
}

template <typename T> T logOfLength(Complex<T> z) {
  const T scale = safeScale(z), length = hypot(z.re * scale, z.im * scale);
  if (scale != 1)
    return log(length) - log(scale);
  if (!(length > T(0.75f) && length < T(1.5f)))
    return log(length);
  // The squared length less one cancels, so the squares' rounding errors are added back.
  const T x = largerPart(z), y = fmin(fabs(z.re), fabs(z.im)), xx = x * x, yy = y * y;
  const T excess = xx < T(0.5f) ? (xx - T(0.5f)) + (yy - T(0.5f)) : (xx - 1) + yy;
  return log1p(excess + (fma(x, x, -xx) + fma(y, y, -yy))) / 2;
}

template <typename T> Complex<T> logarithm(Complex<T> z) {
  return {logOfLength(z), atan2(z.im, z.re)};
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
  const T scale = safeScale(z), x = fabs(z.re) * scale;
  T larger = sqrt((x + hypot(x, z.im * scale)) / 2);
  if (scale != 1)
    larger /= sqrt(scale);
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
  if (z.im == 0)
    return {sinh(z.re), z.im};
  if (!__builtin_isfinite(z.im))
    return {z.re == 0 ? z.re : __builtin_isinf(z.re) ? Infinity<T> : NotANumber<T>, NotANumber<T>};
  const T c = cos(z.im), s = sin(z.im);
  if (fabs(z.re) > LargestExponent<T>)
    return timesLargeExponential<T>({z.re < 0 ? -c : c, s}, fabs(z.re), 0.5f);
  return {sinh(z.re) * c, cosh(z.re) * s};
}

template <typename T> Complex<T> hyperbolicCosine(Complex<T> z) {
  if (z.im == 0)
    return {cosh(z.re), z.im * copysign(T(1), z.re)};
  if (!__builtin_isfinite(z.im))
    return {__builtin_isinf(z.re) ? Infinity<T> : NotANumber<T>, z.re == 0 ? 0 : NotANumber<T>};
  const T c = cos(z.im), s = sin(z.im);
  if (fabs(z.re) > LargestExponent<T>)
    return timesLargeExponential<T>({c, z.re < 0 ? -s : s}, fabs(z.re), 0.5f);
  return {cosh(z.re) * c, sinh(z.re) * s};
}

// The next five follow Kahan's formulas, which lose no accuracy near the branch cuts.

template <typename T> Complex<T> hyperbolicTangent(Complex<T> z) {
  constexpr T Saturated = byType<T>(11, 22);
  if (z.im == 0)
    return {tanh(z.re), z.im};
  if (!__builtin_isfinite(z.im))
    return __builtin_isinf(z.re) ? Complex<T>{copysign(T(1), z.re), copysign(T(0), z.im)}
                                 : Complex<T>{z.re == 0 ? z.re : NotANumber<T>, NotANumber<T>};
  if (fabs(z.re) > Saturated)
    return {copysign(T(1), z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re))};
  const T t = tan(z.im), s = sinh(z.re), secantSquared = 1 + t * t;
  const T divisor = 1 + secantSquared * s * s;
  return {secantSquared * sqrt(1 + s * s) * s / divisor, t / divisor};
}

/// So far out that adding one changes nothing.
template <typename T> bool isFar(Complex<T> z) { return largerPart(z) > 1 / Epsilon<T>; }

template <typename T> Complex<T> arcSine(Complex<T> z) {
  if (isFar(z))
    return {atan2(z.re, fabs(z.im)), copysign(logOfLength(z) + Log2<T>, z.im)};
  if (z.re == 0)
    return {z.re, asinh(z.im)};
  const Complex<T> below = squareRoot<T>({1 - z.re, -z.im}),
                   above = squareRoot<T>({1 + z.re, z.im});
  return {atan2(z.re, plainProduct(below, above).re),
          asinh(plainProduct(conjugate(below), above).im)};
}

template <typename T> Complex<T> arcCosine(Complex<T> z) {
  if (isFar(z)) {
    // Negating a NaN need not change its sign on a GPU.
    const T size = logOfLength(z) + Log2<T>;
    return {atan2(fabs(z.im), z.re), __builtin_signbit(z.im) ? size : -size};
  }
  if (z.re == 0)
    return {pi<T> / 2, -asinh(z.im)};
  const Complex<T> below = squareRoot<T>({1 - z.re, -z.im}),
                   above = squareRoot<T>({1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh(plainProduct(conjugate(above), below).im)};
}

template <typename T> Complex<T> areaCosine(Complex<T> z) {
  const Complex<T> angle = arcCosine(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <typename T> Complex<T> areaTangent(Complex<T> z) {
  if (isFar(z)) {
    const T half = hypot(z.re / 2, z.im / 2);
    const bool hasAngle = isInfinite(z) ? !__builtin_isnan(z.im) : isFinite(z);
    return {isInfinite(z) ? copysign(T(0), z.re) : z.re / half / 4 / half,
            hasAngle ? copysign(pi<T> / 2, z.im) : NotANumber<T>};
  }
  const T x = fabs(z.re), gap = 1 - x;
  const T size = x == 0 ? 0
                 : gap == 0 && fabs(z.im) < Epsilon<T>
                     ? (Log2<T> - log(fabs(z.im))) / 2
                     : log1p(4 * x / (gap * gap + z.im * z.im)) / 4;
  return {copysign(size, z.re), atan2(2 * z.im, gap * (1 + x) - z.im * z.im) / 2};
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
  DPCXX_UNARY(T, csin##f, swapped, hyperbolicSine, swapped)                                        \
  DPCXX_UNARY(T, ccos##f, , hyperbolicCosine, timesI)                                              \
  DPCXX_UNARY(T, ctan##f, swapped, hyperbolicTangent, swapped)                                     \
  DPCXX_UNARY(T, casin##f, , arcSine, )                                                            \
  DPCXX_UNARY(T, cacos##f, , arcCosine, )                                                          \
  DPCXX_UNARY(T, catan##f, swapped, areaTangent, swapped)                                          \
  DPCXX_UNARY(T, casinh##f, swapped, arcSine, swapped)                                             \
  DPCXX_UNARY(T, cacosh##f, , areaCosine, )                                                        \
  DPCXX_UNARY(T, catanh##f, , areaTangent, )

DPCXX_FUNCTIONS(float, f, s)
DPCXX_FUNCTIONS(double, , d)
