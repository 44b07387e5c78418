// Every math function against a `long double` reference, with the bounds and the special cases of
// OpenCL's full profile. -DPOINTS=N makes the sweep longer.
#include "tests/support/float_samples.hpp"
#include "tests/support/kernel_checks.hpp"

#include <sycl/sycl.hpp>

#include <climits>

#ifndef POINTS
#define POINTS 4096
#endif

using namespace dpcxx::test;
using sycl::half;
using sycl::ext::oneapi::bfloat16;

namespace {

constexpr size_t Points = POINTS;
constexpr Exact Pi = 3.14159265358979323846264338327950288L;

namespace exact {

Exact sinpi(Exact x) {
  const Exact turn = remainderl(x, 2);
  const Exact value = sinl(Pi * (fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn));
  return value == 0 ? copysignl(0, x) : value;
}
Exact cospi(Exact x) { return sinl(Pi * (0.5L - fabsl(remainderl(x, 2)))); }

Exact powr(Exact x, Exact y) { return std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y); }
Exact rootn(Exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0))
    return NAN;
  return copysignl(powl(fabsl(x), 1.0L / n), n % 2 == 0 ? 1 : x);
}

Exact quotientBits(Exact x, Exact y) {
  if (std::isnan(remainderl(x, y)))
    return 0;
  Exact rest = fmodl(fabsl(x), 128 * fabsl(y));
  int bits = 0;
  for (int step = 64; step > 0; step /= 2)
    if (rest >= step * fabsl(y)) {
      rest -= step * fabsl(y);
      bits += step;
    }
  bits += 2 * rest > fabsl(y) || (2 * rest == fabsl(y) && bits % 2 == 1);
  return bits % 128 * ((x < 0) != (y < 0) ? -1 : 1);
}

template <typename T> Exact fract(Exact x) {
  const Exact largest = 1 - unitInLastPlace<T>(0.5L);
  return x == 0 || std::isinf(x) ? copysignl(0, x) : std::min(x - floorl(x), largest);
}
Exact signOfGamma(Exact x) {
  return x <= 0 && x == floorl(x) ? 0 : x < 0 && fmodl(floorl(x), 2) != 0 ? -1 : 1;
}

/// The first coordinate of the unit vector.
Exact normalized(Exact x, Exact y) {
  if (std::isinf(x) || std::isinf(y))
    return normalized(std::isinf(x) ? copysignl(1, x) : 0 * x, std::isinf(y) ? 1 : 0 * y);
  return x == 0 && y == 0 ? x : x / hypotl(x, y);
}

} // namespace exact

// Each row has a function of x, y, z and n, its exact value, and its bound in ulp for `float` and
// `double` and then for the narrow types. `whole` and `k` take second results.
#define LIKE_C(ROW, name, ulp, narrow, ...)                                                        \
  ROW(sycl::name(__VA_ARGS__), name##l(__VA_ARGS__), ulp, narrow)
// clang-format off

/// Those that the CPU target takes from a vector library, if their kernel calls nothing else.
#define VECTOR_FUNCTIONS(ROW)                                                                      \
  LIKE_C(ROW, acos, 4, 2, x) LIKE_C(ROW, acosh, 4, 2, x) LIKE_C(ROW, asin, 4, 2, x)                \
  LIKE_C(ROW, asinh, 4, 2, x) LIKE_C(ROW, atan, 5, 2, x) LIKE_C(ROW, atan2, 6, 2, x, y)            \
  LIKE_C(ROW, atanh, 5, 2, x) LIKE_C(ROW, cos, 4, 2, x) LIKE_C(ROW, cosh, 4, 2, x)                 \
  LIKE_C(ROW, erf, 16, 4, x) LIKE_C(ROW, erfc, 16, 4, x) LIKE_C(ROW, exp, 3, 2, x)                 \
  LIKE_C(ROW, exp2, 3, 2, x) LIKE_C(ROW, hypot, 4, 2, x, y)                                        \
  ROW(sizeof(T) == 8 ? x : sycl::expm1(x), sizeof(T) == 8 ? x : expm1l(x), 3, 2)                   \
  LIKE_C(ROW, log, 3, 2, x) LIKE_C(ROW, log2, 3, 2, x) LIKE_C(ROW, log10, 3, 2, x)                 \
  LIKE_C(ROW, pow, 16, 4, x, y) LIKE_C(ROW, sin, 4, 2, x) LIKE_C(ROW, sinh, 4, 2, x)               \
  LIKE_C(ROW, tan, 5, 2.5, x) LIKE_C(ROW, tanh, 5, 2, x)                                           \
  ROW(sycl::acospi(x), acosl(x) / Pi, 5, 2) ROW(sycl::asinpi(x), asinl(x) / Pi, 5, 2)              \
  ROW(sycl::atanpi(x), atanl(x) / Pi, 5, 2) ROW(sycl::atan2pi(x, y), atan2l(x, y) / Pi, 6, 2)      \
  ROW(sycl::pown(x, n), powl(x, n), 16, 4) ROW(sycl::powr(x, y), exact::powr(x, y), 16, 4)         \
  ROW(sycl::rootn(x, n), exact::rootn(x, n), 16, 4)

#define OTHER_FUNCTIONS(ROW)                                                                       \
  LIKE_C(ROW, cbrt, 2, 2, x) LIKE_C(ROW, ceil, 0, 0, x) LIKE_C(ROW, copysign, 0, 0, x, y)          \
  LIKE_C(ROW, exp10, 3, 2, x) LIKE_C(ROW, fabs, 0, 0, x) LIKE_C(ROW, fdim, 0.5, 0.5, x, y)         \
  LIKE_C(ROW, floor, 0, 0, x) LIKE_C(ROW, fma, 0.5, 0.5, x, y, z) LIKE_C(ROW, fmod, 0, 0, x, y)    \
  LIKE_C(ROW, ldexp, 0.5, 0.5, x, n) LIKE_C(ROW, log1p, 2, 2, x) LIKE_C(ROW, logb, 0.5, 0.5, x)    \
  LIKE_C(ROW, remainder, 0, 0, x, y) LIKE_C(ROW, rint, 0, 0, x) LIKE_C(ROW, round, 0, 0, x)        \
  LIKE_C(ROW, sqrt, sizeof(T) == 8 ? 0.5 : 3, 1.5, x) LIKE_C(ROW, tgamma, 16, 4, x)                \
  LIKE_C(ROW, trunc, 0, 0, x) LIKE_C(ROW, expm1, 3, 2, x)                                          \
  ROW(sycl::fabs(sycl::fmax(x, y)), fabsl(fmaxl(x, y)), 0, 0)                                      \
  ROW(sycl::fabs(sycl::fmin(x, y)), fabsl(fminl(x, y)), 0, 0)                                      \
  ROW(sycl::rsqrt(x), 1 / sqrtl(x), 2, 1)                                                          \
  ROW(sycl::sinpi(x), exact::sinpi(x), 4, 2) ROW(sycl::cospi(x), exact::cospi(x), 4, 2)            \
  ROW(sycl::tanpi(x), exact::sinpi(x) / exact::cospi(x), 6, 2)                                     \
  ROW(sycl::degrees(x), x * 180 / Pi, 2, 2) ROW(sycl::radians(x), x * Pi / 180, 2, 2)              \
  ROW(sycl::fract(x, &whole), exact::fract<T>(x), 0.5, 0.5)                                        \
  ROW(sycl::modf(x, &whole), modfl(x, &whole), 0, 0) ROW(whole, whole, 0, 0)                       \
  ROW(sycl::frexp(x, &k), frexpl(x, &k), 0, 0) ROW(T(k), std::isfinite(x) ? k : 0, 0, 0)           \
  ROW(sycl::remquo(x, y, &k), remainderl(x, y), 0, 0) ROW(T(k), exact::quotientBits(x, y), 0, 0)   \
  ROW((sycl::lgamma_r(x, &k), T(k)), exact::signOfGamma(x), 0, 0)                                  \
  ROW(sycl::length(Pair(x, y)), sqrtl(x * x + y * y), 3.75, 1.25)                                  \
  ROW(sycl::normalize(Pair(x, y))[0], exact::normalized(x, y), 4, 3)

/// For `float`, within a range where `half_precision` promises its bound.
#define APPROXIMATIONS(ROW)                                                                        \
  ROW(sycl::half_precision::exp(x), expl(x), 8192, 0)                                              \
  ROW(sycl::half_precision::exp10(x), exp10l(x), 8192, 0)                                          \
  ROW(sycl::half_precision::divide(x, y), x / y, 8192, 0)                                          \
  ROW(sycl::half_precision::rsqrt(y), 1 / sqrtl(y), 8192, 0)                                       \
  ROW(sycl::half_precision::sin(x), sinl(x), 8192, 0)                                              \
  ROW(sycl::native::log10(y), log10l(y), 8192, 0) ROW(sycl::native::powr(y, z), powl(y, z), 8192, 0) \
  ROW(sycl::native::tan(z), tanl(z), 8192, 0)
// clang-format on

template <typename T> struct Arguments {
  T x, y, z;
  int n;
};

/// All pairs of special values, and then random ones.
template <typename T> std::vector<Arguments<T>> sampleArguments() {
  constexpr int Integers[] = {0, 1, -1, 2, -2, 3, -3, 16777217, INT_MAX, INT_MIN};
  Sampler<T> sampler;
  std::vector<Arguments<T>> all;
  const std::vector<T> special = specialValues<T>();
  for (const T x : special)
    for (const T y : special)
      all.push_back({x, y, special[sampler.bits() % special.size()],
                     Integers[all.size() % std::size(Integers)]});
  // Where the C library's `logf` for vectors and its `cbrt` are furthest off, and where `exp` ends.
  for (const double x :
       {0x1.c4a3fcp-1, 0x1.7a8fd43691f76p+4, 0x1.62e42fefa39efp+9, 0x1.62e42fefa39fp+9, -745.0})
    all.push_back({T(x), T(1), T(1), 1});
  while (all.size() < Points) {
    const int reach = 1 << sampler.between(2, 12);
    all.push_back({sampler.next(), sampler.next(), sampler.next(), sampler.between(-reach, reach)});
  }
  return all;
}

/// The largest error of one function.
class Worst {
public:
  template <typename T> void add(const Arguments<T> &at, T value, Exact exact, double bound) {
    // What a function gives for zero or infinity is prescribed, where the type can hold it.
    const Exact x = widen(at.x);
    const bool isPrescribed = (x == 0 || std::isinf(x)) && errorInUlp(T(exact), exact) < 0.01L;
    const Exact error = errorInUlp(value, exact);
    const Exact excess = error - (isPrescribed ? 0.01L : bound);
    if (excess > largestExcess) {
      largestExcess = excess;
      char text[200];
      std::snprintf(text, sizeof text, "x=%a y=%a z=%a n=%d gives %a for %La: %Lg ulp",
                    double(at.x), double(at.y), double(at.z), at.n, double(value), exact, error);
      fault = text;
    }
  }

  std::string fault;

private:
  Exact largestExcess = 0;
};

#define NAME(function, exact, ulp, narrow) #function,
#define COMPUTE(function, exact, ulp, narrow) results[row++ * Points] = function;
#define REFER(function, exact, ulp, narrow) visit(exact, sizeof(T) == 2 ? narrow : (ulp));

/// A table of functions, as `sweep` takes it.
#define TABLE(Table, ROWS)                                                                         \
  template <typename T> struct Table {                                                             \
    using Pair = sycl::marray<T, 2>;                                                               \
    static constexpr const char *Names[] = {ROWS(NAME)};                                           \
    static void compute(T x, T y, [[maybe_unused]] T z, [[maybe_unused]] int n, T *results) {      \
      [[maybe_unused]] T whole;                                                                    \
      [[maybe_unused]] int k;                                                                      \
      size_t row = 0;                                                                              \
      ROWS(COMPUTE)                                                                                \
    }                                                                                              \
    template <typename Visit>                                                                      \
    static void refer(Exact x, Exact y, [[maybe_unused]] Exact z, [[maybe_unused]] int n,          \
                      Visit visit) {                                                               \
      [[maybe_unused]] Exact whole;                                                                \
      [[maybe_unused]] int k;                                                                      \
      ROWS(REFER)                                                                                  \
    }                                                                                              \
  }
TABLE(VectorFunctions, VECTOR_FUNCTIONS);
TABLE(OtherFunctions, OTHER_FUNCTIONS);
TABLE(Approximations, APPROXIMATIONS);

template <template <typename> class Table, typename T>
void sweep(const std::vector<Arguments<T>> &arguments) {
  sycl::queue queue;
  constexpr size_t Rows = std::size(Table<T>::Names);
  const auto inputs = sharedArray<Arguments<T>>(queue, Points);
  const auto onDevice = sharedArray<T>(queue, Rows * Points);
  std::copy(arguments.begin(), arguments.end(), inputs.get());
  queue
      .parallel_for(Points,
                    [all = inputs.get(), results = onDevice.get()](size_t i) {
                      Table<T>::compute(all[i].x, all[i].y, all[i].z, all[i].n, results + i);
                    })
      .wait_and_throw();

  std::vector<T> onHost(Rows * Points);
  Worst device[Rows], host[Rows];
  for (size_t i = 0; i < Points; ++i) {
    const Arguments<T> &at = arguments[i];
    Table<T>::compute(at.x, at.y, at.z, at.n, &onHost[i]);
    size_t row = 0;
    Table<T>::refer(widen(at.x), widen(at.y), widen(at.z), at.n, [&](Exact exact, double bound) {
      device[row].add(at, onDevice[row * Points + i], exact, bound);
      host[row].add(at, onHost[row * Points + i], exact, bound);
      ++row;
    });
  }
  for (size_t row = 0; row < Rows; ++row) {
    INFO(std::string(Table<T>::Names[row]));
    CHECK(device[row].fault == "");
    CHECK(host[row].fault == "");
  }
}

/// `exact` in the type `T`.
template <typename T> Exact rounded(Exact exact, sycl::rounding_mode mode) {
  using sycl::rounding_mode;
  if (exact == 0 || !std::isfinite(exact))
    return exact;
  const Exact unit = unitInLastPlace<T>(exact), largest = widen(std::numeric_limits<T>::max());
  const bool towardsZero =
      mode == rounding_mode::rtz || mode == (exact < 0 ? rounding_mode::rtp : rounding_mode::rtn);
  const Exact units = fabsl(exact) / unit;
  const Exact size = unit * (mode == rounding_mode::rte ? rintl(units)
                             : towardsZero              ? floorl(units)
                                                        : ceill(units));
  return copysignl(size <= largest ? size : towardsZero ? largest : INFINITY, exact);
}

/// At a tie of `To`, or off it by too little for a `float` to tell.
template <typename To, typename From> From nearTie(Sampler<To> &sampler) {
  const Exact start = widen(sampler.next());
  Exact tie = start + unitInLastPlace<To>(start) * sampler.between(0, 1) / 2;
  if constexpr (std::is_integral_v<From>) {
    const int top = sampler.between(0, std::numeric_limits<From>::digits - 2);
    tie = std::isnormal(tie) ? ldexpl(tie, top - ilogbl(tie)) : 0;
    return static_cast<From>(static_cast<int64_t>(tie) + sampler.between(-1, 1));
  } else {
    return static_cast<From>(tie + unitInLastPlace<From>(tie) * sampler.between(-1, 1));
  }
}

template <typename To, typename From> struct Conversion {
  using Mode = sycl::rounding_mode;

  explicit Conversion(Sampler<To> &sampler) : from(nearTie<To, From>(sampler)) {}

  void compute() {
    const sycl::vec<From, 1> x(from);
    results[0] = static_cast<To>(from);
    results[1] = x.template convert<To, Mode::rte>()[0];
    results[2] = x.template convert<To, Mode::rtz>()[0];
    results[3] = x.template convert<To, Mode::rtp>()[0];
    results[4] = x.template convert<To, Mode::rtn>()[0];
  }
  bool isRight() const {
    const Mode modes[] = {Mode::rte, Mode::rte, Mode::rtz, Mode::rtp, Mode::rtn};
    return std::equal(results, results + 5, modes, [&](To result, Mode mode) {
      return errorInUlp(result, rounded<To>(from, mode)) == 0;
    });
  }

  From from;
  To results[5] = {};
};

/// The product is often a tie, which an addend far below its last bit has to break.
template <typename T> struct TieInFma {
  explicit TieInFma(Sampler<T> &sampler) : a(sampler.between(1, 7) / 2.0F), b(sampler.next()) {
    c = ldexpl(widen(b) * sampler.between(-1, 1), -sampler.between(20, 40));
  }
  void compute() { result = sycl::fma(a, b, c); }
  bool isRight() const {
    const Exact exact = widen(a) * widen(b) + widen(c);
    return errorInUlp(result, rounded<T>(exact, sycl::rounding_mode::rte)) == 0;
  }

  T a, b, c, result = {};
};

template <typename... Cases> struct AllOf : Cases... {
  template <typename T> explicit AllOf(Sampler<T> &sampler) : Cases(sampler)... {}
  void compute() { (Cases::compute(), ...); }
  bool isRight() const { return (Cases::isRight() && ...); }
};

template <typename T, typename Case> void checkRounding() {
  sycl::queue queue;
  Sampler<T> sampler;
  const auto cases = sharedArray<Case>(queue, Points, Case(sampler));
  std::generate_n(cases.get(), Points, [&] { return Case(sampler); });
  std::vector<Case> onHost(cases.get(), cases.get() + Points);
  queue.parallel_for(Points, [all = cases.get()](size_t i) { all[i].compute(); }).wait_and_throw();
  size_t wrongOnDevice = 0, wrongOnHost = 0;
  for (size_t i = 0; i < Points; ++i) {
    onHost[i].compute();
    wrongOnHost += !onHost[i].isRight();
    wrongOnDevice += !cases[i].isRight();
  }
  CHECK(wrongOnDevice == 0);
  CHECK(wrongOnHost == 0);
}

bool hasDouble() {
  const bool has = sycl::device().has(sycl::aspect::fp64);
  if (!has)
    MESSAGE("skipped: the device has no fp64");
  return has;
}

} // namespace

TEST_CASE_TEMPLATE("math functions keep to their bounds and special cases", T, half, float,
                   double) {
  if (sizeof(T) == sizeof(double) && !hasDouble())
    return;
  const std::vector<Arguments<T>> arguments = sampleArguments<T>();
  sweep<VectorFunctions>(arguments);
  sweep<OtherFunctions>(arguments);
}

TEST_CASE("approximate functions are near") {
  std::vector<Arguments<float>> arguments;
  for (size_t i = 0; i < Points; ++i) {
    const float part = (static_cast<float>(i) + 0.7F) / Points;
    arguments.push_back({60 * part - 30, 1.3F + 40 * part, 0.1F + part, 0});
  }
  sweep<Approximations>(arguments);
}

TEST_CASE_TEMPLATE("fma and conversions to a narrow type round once", T, half, bfloat16) {
  checkRounding<T, AllOf<TieInFma<T>, Conversion<T, float>, Conversion<T, int>,
                         Conversion<T, int64_t>, Conversion<T, uint64_t>>>();
  if (hasDouble())
    checkRounding<T, Conversion<T, double>>();
}

TEST_CASE("conversions to float and double follow their rounding mode") {
  if (!hasDouble())
    return;
  checkRounding<float, AllOf<Conversion<float, double>, Conversion<float, unsigned>,
                             Conversion<float, int64_t>>>();
  checkRounding<double, AllOf<Conversion<double, int64_t>, Conversion<double, uint64_t>>>();
}
