#include "runtime/src/backends/cpu/kernel.hpp"

#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/cpu/schedule.hpp"
#include "runtime/src/backends/cpu/thread_pool.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include <pthread.h>
#include <sys/mman.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace dpcxx::runtime::cpu {
namespace {

using Axes = std::array<size_t, 3>;

/// A thread's own memory. Only the pages that a kernel touches cost anything.
class ThreadMemory {
public:
  ~ThreadMemory() {
    if (block)
      munmap(block, size);
  }

  /// Null if there is none.
  char *reserve(size_t wanted) {
    if (wanted <= size)
      return block;
    void *larger = mmap(nullptr, wanted, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (larger == MAP_FAILED)
      return nullptr;
    if (block)
      munmap(block, size);
    size = wanted;
    return block = static_cast<char *>(larger);
  }

private:
  char *block = nullptr;
  size_t size = 0;
};

struct WorkGroupMemory {
  ThreadMemory local, storage;
};

/// Not a `thread_local`, whose destructor is registered under the dynamic loader's lock. A thread
/// holds that while it waits for a kernel in a library's constructor or in `dlclose`.
const pthread_key_t memoryKey = [] {
  pthread_key_t key;
  pthread_key_create(&key, [](void *memory) { delete static_cast<WorkGroupMemory *>(memory); });
  return key;
}();

WorkGroupMemory &ownMemory() {
  if (!pthread_getspecific(memoryKey))
    pthread_setspecific(memoryKey, new WorkGroupMemory);
  return *static_cast<WorkGroupMemory *>(pthread_getspecific(memoryKey));
}

/// Cuts a plain range into enough tiles to balance the threads, with rows as long as that allows.
Axes chooseTile(const abi::LaunchInfo &info, uint64_t itemCount, const abi::CpuKernel &code) {
  constexpr uint64_t TilesPerThread = 16, Vector = 16;
  // Work-items that take turns keep their values in the first-level cache.
  const uint64_t largest =
      code.itemStorageSize ? abi::CpuMaxWorkGroupSize / 2 : abi::CpuMaxTileSize;
  const uint64_t share = divideUp(itemCount, threadLimit());
  uint64_t room = std::min(largest, divideUp(share, TilesPerThread));
  if (share >= Vector * 4)
    room = roundUp(room, Vector);
  Axes tile;
  for (int axis = 0; axis < 3; ++axis) {
    tile[axis] = std::min(room, info.range[axis]);
    room /= tile[axis];
  }
  return tile;
}

abi::CpuKernel::Run versionFor(const abi::CpuKernel &code) {
  if (code.runAvx512 && vectorBytes() >= 64)
    return code.runAvx512;
  return code.runAvx2 && vectorBytes() >= 32 ? code.runAvx2 : code.run;
}

class WorkGroups final : public Loop {
public:
  WorkGroups(const abi::CpuKernel &code, const void *closure, const LaunchShape &shape,
             const Axes &size)
      : code(code), closure(closure), shape(shape), size(size) {
    for (int axis = 0; axis < 3; ++axis)
      counts[axis] = divideUp(shape.info.range[axis], size[axis]);
  }

  uint64_t count() const { return counts[0] * counts[1] * counts[2]; }

  void run(uint64_t begin, uint64_t end) override {
    Group group = {{.groupId = {begin % counts[0], begin / counts[0] % counts[1],
                                begin / counts[0] / counts[1]},
                    .groupCount = {counts[0], counts[1], counts[2]},
                    .schedule = scheduleWorkItems,
                    .meetWorkGroups = meet,
                    .noteSpin = [] { SpinDetector::current().noteSpin(); }},
                   *this};
    if (!assignMemory(group)) {
      lacksMemory = true;
      return;
    }
    const abi::CpuKernel::Run entry = versionFor(code);
    const uint64_t *range = shape.info.range;
    const size_t *sizes = size.data();
    for (SpinDetector detector(*this, begin, end); detector.index != detector.end;
         ++detector.index) {
      for (int axis = 0; axis < 3; ++axis) {
        group.firstId[axis] = group.groupId[axis] * sizes[axis];
        const uint64_t rest = range[axis] - group.firstId[axis];
        group.size[axis] = rest < sizes[axis] ? rest : sizes[axis];
      }
      group.itemCount = group.size[0] * group.size[1] * group.size[2];
      entry(closure, &shape.info, &group);
      for (int axis = 0; axis < 3 && ++group.groupId[axis] == group.groupCount[axis]; ++axis)
        group.groupId[axis] = 0;
    }
  }

  std::atomic<bool> lacksMemory = false;

private:
  struct Group : abi::CpuWorkGroup {
    WorkGroups &launch;
  };

  /// The barrier of a root group. Arrivals are only ever counted up, so each round of them ends at
  /// a multiple of the number of groups.
  static void meet(const abi::CpuWorkGroup *group) {
    WorkGroups &launch = static_cast<const Group *>(group)->launch;
    const uint64_t end = roundUp(++launch.arrivals, launch.count());
    while (launch.arrivals < end && !launch.lacksMemory)
      SpinDetector::current().noteSpin();
  }

  bool assignMemory(abi::CpuWorkGroup &group) const {
    auto &[local, storage] = ownMemory();
    group.staticLocalMemory = local.reserve(LocalMemoryLimit + 2 * abi::CpuMemoryAlignment +
                                            2 * abi::CpuLocalMemoryMargin);
    group.itemStorage = storage.reserve(std::max<size_t>(code.itemStorageSize, LocalMemoryLimit));
    if (!group.staticLocalMemory || !group.itemStorage)
      return false;
    group.staticLocalMemory += abi::CpuLocalMemoryMargin;
    group.localMemory = group.staticLocalMemory + roundUp(code.staticLocalMemorySize, 128);
    group.localEnd = group.localMemory + shape.localMemorySize;
    group.itemStorageEnd = group.itemStorage + code.itemStorageSize;
    group.stackEnd = static_cast<const char *>(__builtin_frame_address(0)) + sizeof group;
    group.stack = group.stackEnd - code.privateMemorySize - LocalMemoryLimit;
    return true;
  }

  const abi::CpuKernel &code;
  const void *closure;
  const LaunchShape &shape;
  Axes size, counts;
  alignas(64) std::atomic<uint64_t> arrivals = 0;
};

} // namespace

unsigned vectorBytes() {
#ifdef __x86_64__
  static const unsigned bytes = [] {
    __builtin_cpu_init();
    unsigned a, b, basic = 0, extended = 0, d;
    __get_cpuid(1, &a, &b, &basic, &d);
    __get_cpuid(0x80000001, &a, &b, &extended, &d);
    const bool isV3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi2") && (basic & bit_F16C) && (basic & bit_MOVBE) &&
                      (extended & bit_LZCNT);
    const bool isV4 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    const auto limit = environment("DPCXX_CPU_PORTABLE");
    return !isV3 || limit == "1" ? 16U : !isV4 || limit == "avx2" ? 32U : 64U;
  }();
  return bytes;
#else
  return 16;
#endif
}

CpuKernel::CpuKernel(const abi::Kernel &kernel)
    : code(*static_cast<const abi::CpuKernel *>(kernel.hostEntry)),
      nanosecondsPerItem(float(ThreadPool::BriefNanoseconds)) {
  if (code.version > abi::CpuKernelVersion)
    fail(sycl::errc::build, std::string("kernel '") + kernel.displayName + "' has version " +
                                std::to_string(code.version) +
                                " of the CPU interface, but this runtime knows only version " +
                                std::to_string(abi::CpuKernelVersion));
  kernelLimits = {.maxWorkGroupSize = abi::CpuMaxWorkGroupSize,
                  .preferredWorkGroupMultiple = code.subGroupSize,
                  .privateMemorySize = code.privateMemorySize,
                  .staticLocalMemorySize = code.staticLocalMemorySize,
                  .subGroupSize = code.subGroupSize};
}

void CpuKernel::check() const {
  if (constexpr uint64_t Limit = ThreadStackSize / 2; code.privateMemorySize > Limit)
    fail(sycl::errc::memory_allocation,
         "the kernel needs " + std::to_string(code.privateMemorySize) +
             " bytes of private memory, but the CPU device allows " + std::to_string(Limit));
}

void CpuKernel::run(const void *closure, const LaunchShape &shape) {
  const uint64_t itemCount = shape.info.range[0] * shape.info.range[1] * shape.info.range[2];
  const float items = float(itemCount);
  WorkGroups groups(code, closure, shape,
                    shape.localSize[0] ? shape.localSize : chooseTile(shape.info, itemCount, code));
  const bool looksBrief =
      !shape.isCooperative &&
      nanosecondsPerItem.load(std::memory_order_relaxed) * items < ThreadPool::BriefNanoseconds;
  const uint64_t start = steadyNanoseconds();
  ThreadPool::instance().share(groups, groups.count(), looksBrief);
  nanosecondsPerItem.store(float(steadyNanoseconds() - start) / items, std::memory_order_relaxed);
  if (groups.lacksMemory)
    fail(sycl::errc::memory_allocation,
         "there is not enough memory for the variables of a work-group");
}

} // namespace dpcxx::runtime::cpu
