// What compiled native_cpu kernels and the runtime agree on. Linked programs keep these layouts:
// fields are only ever appended, under a new `CpuKernelVersion`.
#pragma once

#include <stdint.h>

namespace dpcxx::abi {

struct LaunchInfo;

inline constexpr uint32_t CpuKernelVersion = 1;
inline constexpr uint32_t CpuMaxWorkGroupSize = 1024;
/// The most work-items in a tile of a plain range.
inline constexpr uint32_t CpuMaxTileSize = 1 << 16;
inline constexpr uint32_t CpuDefaultSubGroupSize = 32;
/// Of local memory and of the item storage.
inline constexpr uint32_t CpuMemoryAlignment = 4096;

// Where work-items may take different paths, each has a state: the number of the point at which it
// goes on. The numbers follow the program's order, and the lowest runs first.
/// Set in the number of a point at which a work-item only lets the others run, since it may be
/// spinning until one of them acts.
inline constexpr uint32_t CpuItemYields = 1;
/// Added to the state of a work-item that waits at a work-group barrier.
inline constexpr uint32_t CpuItemWaits = 0x40000000;
inline constexpr uint32_t CpuItemDone = 0x7fffffff;

/// What the scheduler keeps between rounds.
struct CpuSchedule {
  /// The work-items outside this range are done.
  uint32_t begin, end;
  /// The sub-group size if work-items may yield, else 0.
  uint32_t yieldingSubGroupSize;
  /// Starts as 0.
  uint32_t turn;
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
  /// Opens the barrier if all work-items wait or are done, marks in `active` those that run next,
  /// and returns their state.
  uint32_t (*schedule)(uint32_t *states, uint8_t *active, CpuSchedule *);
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
};

} // namespace dpcxx::abi
