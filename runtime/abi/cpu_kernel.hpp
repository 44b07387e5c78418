// What compiled native_cpu kernels and the runtime agree on. Linked programs keep these layouts:
// fields are only ever appended, under a new `CpuKernelVersion`.
#pragma once

#include <stdint.h>

namespace dpcxx::abi {

enum class ImageFormat : uint32_t;
inline constexpr ImageFormat HostCodeFormat{3};

struct LaunchInfo;

inline constexpr uint32_t CpuKernelVersion = 2;
inline constexpr uint32_t CpuMaxWorkGroupSize = 1024;
/// The most work-items in a tile of a plain range.
inline constexpr uint32_t CpuMaxTileSize = 1 << 16;
inline constexpr uint32_t CpuDefaultSubGroupSize = 32, CpuMaxSubGroupSize = 64;
/// Of local memory and of the item storage.
inline constexpr uint32_t CpuMemoryAlignment = 4096;
/// A vector access may read and rewrite this many bytes before and after local memory.
inline constexpr uint32_t CpuLocalMemoryMargin = CpuMemoryAlignment;

enum class CpuItemStatus : uint8_t {
  Ready,
  /// It waits for its sub-group only to keep in lock step.
  Stepping,
  /// It only lets the others run, since it may be spinning until one of them acts.
  Yielded,
  AtBarrier,
  Done
};

/// Narrow and signed, since the baseline of x86-64 has a vector minimum for that type.
using CpuPoint = int16_t;
inline constexpr CpuPoint CpuNoPoint = INT16_MAX;

/// Where work-items may take different paths, they run in rounds. The arrays go by work-item.
struct CpuSchedule {
  /// Where each goes on. Points are numbered in the program's order, and the lowest runs first.
  const CpuPoint *points;
  CpuItemStatus *statuses;
  /// Whether it runs in this round.
  uint8_t *active;
  /// The work-items outside this range are done.
  uint32_t begin, end;
  /// The sub-group size if work-items may yield, else 0.
  uint32_t yieldingSubGroupSize;
  /// Both start as 0.
  uint32_t turn, turnsHeldUp;
};

/// One work-group, or for a plain range one tile of it. Arrays go by axis.
struct CpuWorkGroup {
  uint64_t groupId[3];
  uint64_t groupCount[3];
  /// The global id of the first work-item.
  uint64_t firstId[3];
  uint32_t size[3];
  /// The product of `size`.
  uint32_t itemCount;
  /// The kernel's own local variables come first, then the launch's block up to `localEnd`.
  char *staticLocalMemory, *localMemory, *localEnd;
  /// What work-items keep while others run.
  char *itemStorage, *itemStorageEnd;
  const char *stack, *stackEnd;
  /// Opens the barrier if all work-items wait there or are done, marks those that run next as
  /// active, and returns their point, or `CpuNoPoint` once all are done.
  CpuPoint (*schedule)(CpuSchedule *);
  /// Returns once every work-group of the launch has called it.
  void (*meetWorkGroups)(const CpuWorkGroup *);
  /// The work-group may be waiting for one that has not started.
  void (*noteSpin)();
};

/// What `Kernel::hostEntry` points to.
struct CpuKernel {
  using Run = void (*)(const void *closure, const LaunchInfo *, const CpuWorkGroup *);

  uint32_t version;
  uint32_t subGroupSize;
  /// Runs every work-item of one work-group.
  Run run;
  /// The same for x86-64-v3 processors, or null.
  Run runAvx2;
  uint64_t staticLocalMemorySize;
  /// If not 0, a tile holds no more than `CpuMaxWorkGroupSize` work-items.
  uint64_t itemStorageSize;
  /// Of one work-item's variables, wherever they are kept.
  uint64_t privateMemorySize;
  /// `run` for x86-64-v4 processors, or null.
  Run runAvx512;
};

} // namespace dpcxx::abi
