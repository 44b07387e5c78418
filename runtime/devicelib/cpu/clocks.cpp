#include <sycl/detail/builtins.hpp>

#include <time.h>

uint64_t __dpcxx_clock_realtime() noexcept {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return uint64_t(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

// Only the operating system knows whether the cycle counters of different cores agree.
uint64_t __dpcxx_clock_device() noexcept { return __dpcxx_clock_realtime(); }

uint64_t __dpcxx_clock_work_group() noexcept {
#ifdef __x86_64__
  uint32_t low, high;
  asm volatile("lfence\n\trdtsc" : "=a"(low), "=d"(high) : : "memory");
  return uint64_t(high) << 32 | low;
#else
  return __dpcxx_clock_realtime();
#endif
}

uint64_t __dpcxx_clock_sub_group() noexcept { return __dpcxx_clock_work_group(); }
