// What generated kernels call, and the `main` of a program of them.
#pragma once

#include <sycl/sycl.hpp>

#include "tests/generated/memory.hpp"

#include <cstdio>
#include <cstdlib>

#include <unistd.h>

namespace dpcxx::generated {

using Relaxed = sycl::atomic_ref<u32, sycl::memory_order::relaxed, sycl::memory_scope::device>;
using RelaxedLocal =
    sycl::atomic_ref<u32, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                     sycl::access::address_space::local_space>;
using Lock = sycl::atomic_ref<u32, sycl::memory_order::acq_rel, sycl::memory_scope::device>;
using LocalLock = sycl::atomic_ref<u32, sycl::memory_order::acq_rel, sycl::memory_scope::work_group,
                                   sycl::access::address_space::local_space>;

template <typename Atomic> bool lockByExchange(Atomic lock) { return lock.exchange(1) == 0; }

template <typename Atomic> bool lockByComparison(Atomic lock) {
  u32 expected = 0;
  return lock.load() == 0 && lock.compare_exchange_strong(expected, 1);
}

template <typename Atomic> void addByComparison(Atomic sum, u32 value) {
  for (u32 old = sum.load(); !sum.compare_exchange_weak(old, old + value);) {
  }
}

[[gnu::noinline]] inline u32 update(u32 *to, const u32 *from, u32 value) {
  *to += value;
  return *from;
}

// The holder releases the lock before it rejoins the work-items that wait, so this is safe where a
// sub-group has one program counter.
#define WITH_LOCK(take, lock, section)                                                             \
  for (bool done = false; !done;)                                                                  \
    if (take(lock)) {                                                                              \
      section;                                                                                     \
      lock.store(0);                                                                               \
      done = true;                                                                                 \
    }

#ifdef __SYCL_NATIVE_CPU__
#define WITH_SPIN_LOCK(take, lock, section)                                                        \
  while (!take(lock)) {                                                                            \
  }                                                                                                \
  section;                                                                                         \
  lock.store(0);
#else
#define WITH_SPIN_LOCK WITH_LOCK
#endif

#ifdef __NVPTX__
#define SUB_GROUP_SIZE(size) [[sycl::reqd_sub_group_size(32)]]
#else
#define SUB_GROUP_SIZE(size) [[sycl::reqd_sub_group_size(size)]]
#endif

struct Launch {
  uint64_t seed;
  u32 n;
  void (*submit)(sycl::handler &, Arguments);
};

/// `PROGRAM` prints the device's name. `PROGRAM FIRST FILE` runs the kernels from position FIRST
/// on, and after each appends the memory to FILE, whose size thus tells which kernel failed.
inline int runKernels(std::initializer_list<Launch> launches, int argc, char **argv) try {
  constexpr unsigned SecondsForKernel = 120;
  if (sycl::device::get_devices().empty())
    return NoDevice;
  sycl::queue queue([](const sycl::exception_list &errors) {
    for (const std::exception_ptr &error : errors)
      std::rethrow_exception(error);
  });
  if (argc != 3)
    return std::puts(queue.get_device().get_info<sycl::info::device::name>().c_str()) < 0;
  std::FILE *results = std::fopen(argv[2], "wb");
  static Memory onHost;
  Memory *onDevice = sycl::malloc_device<Memory>(1, queue);
  if (!results || !onDevice)
    return EXIT_FAILURE;
  for (auto *launch = launches.begin() + std::atoi(argv[1]); launch != launches.end(); ++launch) {
    alarm(SecondsForKernel);
    fill(onHost, launch->seed);
    queue.memcpy(onDevice, &onHost, sizeof onHost).wait();
    queue.submit([&](sycl::handler &handler) {
      launch->submit(handler, argumentsFor(onDevice, launch->seed, launch->n));
    });
    queue.wait_and_throw();
    queue.memcpy(&onHost, onDevice, sizeof onHost).wait();
    if (std::fwrite(&onHost, sizeof onHost, 1, results) != 1 || std::fflush(results) != 0)
      return EXIT_FAILURE;
  }
  sycl::free(onDevice, queue);
  return EXIT_SUCCESS;
} catch (const sycl::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  const bool isRefusal = error.code() == sycl::errc::kernel_not_supported ||
                         error.code() == sycl::errc::feature_not_supported;
  return isRefusal ? Refused : EXIT_FAILURE;
}

} // namespace dpcxx::generated
