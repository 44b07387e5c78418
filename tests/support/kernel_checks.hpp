// Checks that kernels make themselves, so that one kernel can hold many.
#pragma once

#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <memory>
#include <string>

namespace dpcxx::test {

/// Memory that the host and the device share.
template <typename T> auto sharedArray(sycl::queue &queue, size_t count, const T &value = T()) {
  const auto release = [queue](T *memory) { sycl::free(memory, queue); };
  std::unique_ptr<T[], decltype(release)> array(sycl::malloc_shared<T>(count, queue), release);
  REQUIRE(array != nullptr);
  std::uninitialized_fill_n(array.get(), count, value);
  return array;
}

/// For each source line, whether an EXPECT there has held and whether one has failed.
struct Verdicts {
  static constexpr int MaxLines = 600;
  void record(int line, bool held) { (held ? passed : failed)[line] = true; }
  template <int Line> struct Checked {
    static_assert(Line < MaxLines, "raise MaxLines, or split the file");
    static constexpr int value = Line;
  };

  bool passed[MaxLines];
  bool failed[MaxLines];
  /// Hides constants from the optimiser.
  int one;
};

#define EXPECT(...)                                                                                \
  verdicts->record(dpcxx::test::Verdicts::Checked<__LINE__>::value, static_cast<bool>(__VA_ARGS__))

/// Calls `run`, which starts work that records verdicts, and checks them once the queue is idle.
template <typename Run> void collectVerdicts(sycl::queue &queue, Run run) {
  const auto verdicts = sharedArray<Verdicts>(queue, 1);
  verdicts[0].one = 1;
  run(verdicts.get());
  queue.wait_and_throw();
  std::string failedLines;
  for (int line = 0; line < Verdicts::MaxLines; ++line)
    if (verdicts[0].failed[line])
      failedLines += " " + std::to_string(line);
  CHECK(failedLines == "");
  CHECK(std::count(verdicts[0].passed, verdicts[0].passed + Verdicts::MaxLines, true) > 0);
}

/// Runs `Checks` on the host and in a kernel.
template <void Checks(Verdicts *)> void checkOnHostAndDevice() {
  sycl::queue queue;
  {
    INFO("on the host");
    collectVerdicts(queue, Checks);
  }
  collectVerdicts(queue, [&](Verdicts *verdicts) { queue.single_task([=] { Checks(verdicts); }); });
}

} // namespace dpcxx::test
