// Small SYCL sources that several end-to-end tests build.
#pragma once

#include <string>

namespace dpcxx::test {

/// Defines `int <name>()`, which returns what a kernel computes from `expression`.
inline std::string kernelFunction(const std::string &name, const std::string &expression) {
  return "int " + name + R"(() {
  sycl::queue queue;
  int *result = sycl::malloc_shared<int>(1, queue);
  queue.single_task([=] { *result = )" +
         expression + R"(; }).wait();
  const int value = *result;
  sycl::free(result, queue);
  return value;
}
)";
}

/// A program that prints what a kernel computes from `expression`.
inline std::string programPrinting(const std::string &expression,
                                   const std::string &prologue = "") {
  return "#include <sycl/sycl.hpp>\n" + prologue + "\n" + kernelFunction("compute", expression) +
         "int main() { std::printf(\"%d\", compute()); }\n";
}

/// Defines SIDE as 1 on the host and as 42 on a device, from a header that only devices include.
inline constexpr const char *SidedPrologue = R"(
#ifdef __SYCL_DEVICE_ONLY__
#include "device_only.hpp"
#else
#define SIDE 1
#endif
)";

inline constexpr const char *CpuOnly = "-fsycl-targets=native_cpu";

} // namespace dpcxx::test
