// Stream-ordered allocation. A freed block stays in its pool with the event of the freeing command,
// and the command that allocates it again depends on that event. So any block could be reused at
// once. To keep unrelated commands independent, one is reused only if that dependency is no new
// one, or if there is no other memory.
#pragma once

#include "runtime/src/platform/fork.hpp"
#include "runtime/src/platform/usm_registry.hpp"
#include "runtime/src/scheduler/event.hpp"

#include <map>
#include <memory>
#include <span>
#include <unordered_map>

namespace dpcxx::runtime {

class MemoryPool {
public:
  struct Options {
    size_t threshold = 0, maximumSize = PTRDIFF_MAX;
    bool isZeroed = false;
  };
  struct Grant {
    /// Null if there is not enough memory.
    void *address = nullptr;
    /// What must precede its use; may be null.
    EventPtr freed = {};
    /// How many bytes the caller has to zero.
    size_t uncleanSize = 0;
  };

  static std::shared_ptr<MemoryPool> create(const std::shared_ptr<ContextState> &, DeviceState &,
                                            sycl::usm::alloc, Options);
  static std::shared_ptr<MemoryPool> defaultOf(const std::shared_ptr<ContextState> &, DeviceState &,
                                               sycl::usm::alloc);
  ~MemoryPool();

  /// For a command of the queue that has these dependencies.
  Grant take(size_t size, const QueueState &, std::span<const EventPtr> dependencies);
  void giveBack(void *address, EventPtr freed, const QueueState &);

  enum class Trim { ToThreshold, Everything };
  /// Returns unused blocks to their devices, and says whether there were any.
  static bool trimAll(Trim);

  size_t threshold();
  void raiseThreshold(size_t);
  size_t reservedSize();
  size_t usedSize();

  const std::weak_ptr<ContextState> context;
  DeviceState &device;
  const sycl::usm::alloc kind;
  const bool isZeroed;

private:
  struct Block {
    std::shared_ptr<void> memory;
    size_t size;
    EventPtr freed = {};
    /// Only compared.
    const QueueState *freedIn = nullptr;
  };

  MemoryPool(const std::shared_ptr<ContextState> &, DeviceState &, sycl::usm::alloc, Options);
  static std::shared_ptr<MemoryPool> open(const std::shared_ptr<ContextState> &, DeviceState &,
                                          sycl::usm::alloc, Options);

  // These need the mutex.
  Grant reuse(size_t size, size_t largest, const std::function<bool(const Block &)> &isFit);
  Grant grow(size_t size);
  bool trimTo(size_t wanted);

  const size_t maximumSize;
  ObjectMutex mutex;
  size_t keptSize, reserved = 0;
  std::unordered_map<void *, Block> live;
  /// By size, and then oldest first.
  std::multimap<size_t, Block> spare;
};

/// Memory that goes back to the device with its last owner, when no command may be using it. Null
/// if there is not enough.
std::shared_ptr<void> allocateOwned(DeviceState &, sycl::usm::alloc, size_t size);

} // namespace dpcxx::runtime
