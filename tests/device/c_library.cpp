// The device library's C functions, through the standard headers that call them.
#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <array>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <limits>

constexpr size_t ComplexFunctionCount = 20;

template <typename T>
static std::array<std::complex<T>, ComplexFunctionCount> complexResults(std::complex<T> z) {
  const std::complex<T> w(T(0.5), T(-1.25));
  return {z * w,        z / w,          std::abs(z),   std::arg(z),   std::exp(z),
          std::log(z),  std::pow(z, w), std::sqrt(z),  std::sin(z),   std::cos(z),
          std::tan(z),  std::sinh(z),   std::cosh(z),  std::tanh(z),  std::asin(z),
          std::acos(z), std::atan(z),   std::asinh(z), std::acosh(z), std::atanh(z)};
}

/// Runs the function on the device for each input, and gives the check its input and result.
template <typename Input, size_t Count, typename Function, typename Check>
static void onDevice(const std::array<Input, Count> &inputs, Function function, Check check) {
  sycl::queue queue;
  auto *results = sycl::malloc_shared<decltype(function(inputs[0]))>(Count, queue);
  queue.parallel_for(sycl::range(Count), [=](sycl::id<1> i) { results[i] = function(inputs[i]); })
      .wait();
  for (size_t i = 0; i < Count; ++i)
    check(inputs[i], results[i]);
  sycl::free(results, queue);
}

TEST_CASE_TEMPLATE("complex functions agree with the host's, branch cuts included", T, float,
                   double) {
  if (sizeof(T) == sizeof(double) && !sycl::device().has(sycl::aspect::fp64))
    return;
  using Complex = std::complex<T>;
  const std::array<Complex, 9> inputs = {{{1.5, 2},
                                          {-0.25, 0.75},
                                          {-3, -0.5},
                                          {30, -1},
                                          {-2, 0.0},
                                          {-2, -0.0},
                                          {0.0, 3},
                                          {-0.0, -3},
                                          {1.0 / 1024, 1.0 / 4096}}};
  onDevice(
      inputs, [](Complex z) { return complexResults(z); },
      [](Complex z, const auto &results) {
        const auto expected = complexResults(z);
        for (size_t function = 0; function < ComplexFunctionCount; ++function) {
          CAPTURE(z);
          CAPTURE(function);
          CHECK(std::abs(results[function] - expected[function]) <=
                64 * std::numeric_limits<T>::epsilon() * std::abs(expected[function]));
        }
      });
}

TEST_CASE("complex products and quotients keep their infinities") {
  using Complex = std::complex<float>;
  constexpr float Infinity = std::numeric_limits<float>::infinity();
  onDevice(
      std::array<Complex, 1>{{{Infinity, Infinity}}},
      [](Complex z) {
        const Complex one(1, 0), zero = one / z, huge(1e30f, 1e30f);
        return std::array{z * one, zero, one / zero, (huge + zero) / huge};
      },
      [&](Complex, const auto &results) {
        CHECK(results[0] == Complex(Infinity, Infinity));
        CHECK(results[1] == Complex(0, 0));
        CHECK(std::isinf(results[2].real()));
        CHECK(results[3] == Complex(1, 0));
      });
}

using Text = std::array<char, 8>;

static std::array<long, 9> textResults(const Text &text) {
  const auto sign = [](int x) { return long{(x > 0) - (x < 0)}; };
  const auto offset = [&](const void *at) {
    return at ? static_cast<const char *>(at) - text.data() : -1;
  };
  const int length = static_cast<int>(std::strlen(text.data()));
  Text copy = {};
  std::strncpy(copy.data(), text.data(), 3);
  return {length,
          sign(std::strcmp(text.data(), "abc")),
          sign(std::strncmp(text.data(), "abz", 2)),
          sign(std::memcmp(text.data(), copy.data(), length)),
          offset(std::strchr(text.data(), 'c')),
          offset(std::memchr(text.data(), 'b', length)),
          std::labs(-long{length}),
          std::div(-7 - length, 4).rem,
          text.at(length / 2)};
}

TEST_CASE("string and integer functions agree with the host's") {
  onDevice(
      std::array<Text, 4>{{{""},
                           {"abc"},
                           {"abcde"},
                           {"a\xff"
                            "b"}}},
      [](const Text &text) { return textResults(text); },
      [](const Text &text, const auto &results) { CHECK(results == textResults(text)); });
}
