#pragma once

#include "runtime/src/backends/backend.hpp"
#include "runtime/src/backends/opencl/api.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <set>
#include <unordered_map>

namespace dpcxx::runtime::opencl {

/// The allocations of one context, by cl_intel_unified_shared_memory.
///
/// Memory must outlast the commands that use it, and the pointers inside closures are hidden from
/// the driver and from us. But a command cannot use what was allocated after it was enqueued. So
/// allocations are numbered, and each queue notes the newest that its commands could know.
class UnifiedMemory {
public:
  /// A queue, of any of the context's devices, whose commands may use the memory.
  class User {
  public:
    User(UnifiedMemory &, cl_command_queue);
    ~User();
    /// To be called before a command that accesses memory is enqueued.
    void noteUse() { newestKnown = memory.allocationCount.load(); }

  private:
    friend UnifiedMemory;
    UnifiedMemory &memory;
    cl_command_queue queue;
    std::atomic<uint64_t> newestKnown = 0;
  };

  UnifiedMemory(cl_platform_id, cl_context);
  ~UnifiedMemory() { releaseDeferred(true); }

  /// Null if there is not enough memory.
  void *allocate(cl_device_id, MemoryKind, size_t size, size_t alignment);
  /// Waits for the queues that may use the memory. With `isAwaited` it waits only for those:
  /// the memory is then released by a later call, once the others have got as far.
  void free(void *address, const std::function<bool(cl_command_queue)> &isAwaited = nullptr);
  void releaseFinished() { releaseDeferred(false); }
  /// Whether the address lies in an allocation of the context, rather than in ordinary memory.
  bool owns(const void *address) const;

  clEnqueueMemcpyINTEL_fn copy;
  clEnqueueMemFillINTEL_fn fill;
  // These two may be null.
  clEnqueueMigrateMemINTEL_fn migrate;
  clSetKernelArgMemPointerINTEL_fn passPointer;

private:
  struct Allocation {
    /// The driver's allocation, which is larger if it needed more alignment.
    void *base;
    uint64_t number;
  };
  struct Deferred {
    void *base;
    std::vector<OwnedEvent> markers;
  };

  void *allocateBase(cl_device_id, MemoryKind, size_t size) const;
  /// Says whether it released any.
  bool releaseDeferred(bool waits);

  cl_context context;
  clHostMemAllocINTEL_fn allocateHost;
  clDeviceMemAllocINTEL_fn allocateDevice;
  clSharedMemAllocINTEL_fn allocateShared;
  clMemFreeINTEL_fn release;
  clGetMemAllocInfoINTEL_fn describe;

  std::atomic<uint64_t> allocationCount = 0;
  std::mutex mutex;
  std::set<const User *> users;
  std::unordered_map<void *, Allocation> allocations;
  std::list<Deferred> deferred;
};

} // namespace dpcxx::runtime::opencl
