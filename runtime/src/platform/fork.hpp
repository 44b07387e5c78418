// Keeps the runtime's locks usable in a forked child, where the threads that held them are gone.
#pragma once

#include <mutex>
#include <optional>

namespace dpcxx::runtime {

/// A thread takes locks in this order, and holds no two of one rank. A back end's own come last.
enum class LockRank { Graph, TimelineList, Timeline, LoadedImage, Innermost };

/// Makes every `fork` hold the mutex, which must never be destroyed. Drivers fork too, to run their
/// linkers, so the mutex must not be held while a driver builds or runs a kernel.
void holdAcrossFork(std::mutex &, LockRank);

struct ForkSafeMutex : std::mutex {
  explicit ForkSafeMutex(LockRank rank = LockRank::Innermost) { holdAcrossFork(*this, rank); }
};

/// The lock of a memory pool or a command graph, taken before all ranks. Its holder may be waiting
/// for a kernel that waits for the thread that forks. So `fork` gives the holders only a second to
/// let go, and a lock that stays held is lost to the child, where `lock` throws.
class ObjectMutex {
public:
  ObjectMutex() = default;
  ObjectMutex(const ObjectMutex &) = delete;
  ObjectMutex &operator=(const ObjectMutex &) = delete;

  void lock();
  bool try_lock();
  void unlock();

private:
  bool take();

  /// The generation of the process in which it was taken.
  std::optional<unsigned> heldIn;
};

} // namespace dpcxx::runtime
