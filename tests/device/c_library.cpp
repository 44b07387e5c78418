// The device library's C functions, through the standard headers that call them.
#include "tests/support/float_samples.hpp"

#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <array>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <sstream>

using namespace dpcxx::test;

constexpr const char *ComplexFunctions[] = {
    "*",    "/",    "abs",  "arg",  "exp",  "log",  "pow",   "sqrt",  "sin",   "cos", "tan",
    "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh", "proj"};
constexpr size_t Product = 0, Quotient = 1, Power = 6;

template <typename T> using Operands = std::array<std::complex<T>, 2>;

template <typename T>
static std::array<std::complex<T>, std::size(ComplexFunctions)> complexResults(std::complex<T> z,
                                                                               std::complex<T> w) {
  return {z * w,
          z / w,
          std::abs(z),
          std::arg(z),
          std::exp(z),
          std::log(z),
          std::pow(z, std::complex<T>(0.5, -0.25)),
          std::sqrt(z),
          std::sin(z),
          std::cos(z),
          std::tan(z),
          std::sinh(z),
          std::cosh(z),
          std::tanh(z),
          std::asin(z),
          std::acos(z),
          std::atan(z),
          std::asinh(z),
          std::acosh(z),
          std::atanh(z),
          std::proj(z)};
}

/// Runs the function on the device for each input, and gives the check its input and result.
template <typename Inputs, typename Function, typename Check>
static void onDevice(const Inputs &inputs, Function function, Check check) {
  sycl::queue queue;
  const size_t count = inputs.size();
  auto *copies = sycl::malloc_shared<typename Inputs::value_type>(count, queue);
  auto *results = sycl::malloc_shared<decltype(function(inputs[0]))>(count, queue);
  std::uninitialized_copy(inputs.begin(), inputs.end(), copies);
  queue.parallel_for(count, [=](size_t i) { results[i] = function(copies[i]); }).wait();
  for (size_t i = 0; i < count; ++i)
    check(inputs[i], results[i]);
  sycl::free(copies, queue);
  sycl::free(results, queue);
}

/// Each number whose parts are special, with several second operands, and then random ones.
template <typename T> static std::vector<Operands<T>> sampleOperands() {
  Sampler<T> sampler;
  const std::vector<T> special = specialValues<T>();
  const auto anySpecial = [&] { return special[sampler.bits() % special.size()]; };
  std::vector<Operands<T>> all;
  for (int round = 0; round < 4; ++round)
    for (const T re : special)
      for (const T im : special)
        all.push_back({{{re, im}, {anySpecial(), anySpecial()}}});
  while (all.size() < 4096)
    all.push_back({{{sampler.next(), sampler.next()}, {sampler.next(), sampler.next()}}});
  return all;
}

template <typename T> static bool isInfinite(std::complex<T> z) {
  return std::isinf(z.real()) || std::isinf(z.imag());
}

/// Each part is near, and a zero has its sign unless C leaves that open, as it does beside a NaN.
template <typename T> static bool isNearInEachPart(std::complex<T> got, std::complex<Exact> exact) {
  const auto isNear = [](T part, Exact wanted, Exact other) {
    return std::isnan(other) ? errorInUlp(std::fabs(part), std::fabs(wanted)) <= 32
                             : errorInUlp(part, wanted) <= 32;
  };
  return isNear(got.real(), exact.real(), exact.imag()) &&
         isNear(got.imag(), exact.imag(), exact.real());
}

/// For the functions in which one part may cancel. C says only what is infinite and what is zero.
template <typename T>
static bool isNearAsWhole(std::complex<T> got, std::complex<Exact> exact, Exact ulp) {
  const std::complex<T> narrowed(exact);
  if (isInfinite(narrowed) || std::isnan(std::abs(exact)))
    return isInfinite(got) == isInfinite(narrowed) && !std::isfinite(std::abs(got));
  return std::abs(std::complex<Exact>(got) - exact) <= ulp * unitInLastPlace<T>(std::abs(exact));
}

TEST_CASE_TEMPLATE("complex functions agree with the host's, at special values and over the range",
                   T, float, double) {
  if (sizeof(T) == sizeof(double) && !sycl::device().has(sycl::aspect::fp64))
    return;
  std::string faults[std::size(ComplexFunctions)];
  onDevice(
      sampleOperands<T>(), [](Operands<T> x) { return complexResults(x[0], x[1]); },
      [&](Operands<T> x, const auto &results) {
        const auto exact = complexResults<Exact>(x[0], x[1]);
        for (size_t i = 0; i < results.size(); ++i) {
          // The compiler multiplies in line, where a product of two parts may overflow.
          if (i == Product && isInfinite(x[0] * x[1]) && !isInfinite(x[0]) && !isInfinite(x[1]))
            continue;
          // The logarithm's size magnifies the error of a power.
          const bool isRight = i == Power ? isNearAsWhole(results[i], exact[i], 2048)
                               : i == Product || i == Quotient
                                   ? isNearAsWhole(results[i], exact[i], 8)
                                   : isNearInEachPart(results[i], exact[i]);
          if (!isRight && faults[i].size() < 400) {
            std::ostringstream text;
            text << x[0] << x[1] << " gives " << results[i] << " for " << exact[i] << "; ";
            faults[i] += text.str();
          }
        }
      });
  for (size_t i = 0; i < std::size(faults); ++i) {
    INFO(std::string(ComplexFunctions[i]));
    CHECK(faults[i] == "");
  }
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
