// The real-time clock inside a kernel of 10 ms agrees with event profiling within 5%.
#include <sycl/sycl.hpp>

#include <doctest/doctest.h>

TEST_CASE("the real-time clock agrees with event profiling") {
  using namespace sycl::info::event_profiling;
  using sycl::khr::clock_scope;
  sycl::queue queue(sycl::property::queue::enable_profiling{});
  const uint64_t ticksPerSecond =
      queue.get_device().get_info<sycl::info::device::khr_clock_realtime_ratio>();
  REQUIRE(ticksPerSecond != 0);
  auto *ticks = sycl::malloc_host<uint64_t>(2, queue);
  const auto spin = [&](uint64_t duration) {
    return queue.single_task([=] {
      const uint64_t firstCycle = sycl::khr::clock<clock_scope::work_group>();
      const uint64_t start = sycl::khr::clock_realtime<clock_scope::device>();
      uint64_t now = start;
      while (now - start < duration)
        now = sycl::khr::clock_realtime<clock_scope::device>();
      ticks[0] = now - start;
      ticks[1] = sycl::khr::clock<clock_scope::work_group>() - firstCycle;
    });
  };
  spin(0).wait();
  const sycl::event done = spin(ticksPerSecond / 100);
  const uint64_t start = done.get_profiling_info<command_start>();
  const double profiled = static_cast<double>(done.get_profiling_info<command_end>() - start) / 1e9;
  const double clocked = static_cast<double>(ticks[0]) / static_cast<double>(ticksPerSecond);
  MESSAGE("clock ", clocked, " s, events ", profiled, " s");
  CHECK(std::abs(clocked / profiled - 1) < 0.05);
  CHECK(done.get_profiling_info<command_submit>() <= start);
  CHECK(ticks[1] > 0);
  sycl::free(ticks, queue);
}
