// Keeps the runtime's locks usable in a forked child, where the threads that held them are gone.
#pragma once

#include <mutex>

namespace dpcxx::runtime {

/// A thread takes locks in this order, and holds no two of one rank. A back end's own come last.
enum class LockRank { Graph, TimelineList, Timeline, LoadedImage, Innermost };

/// Makes every `fork` hold the mutex, which must never be destroyed. Drivers fork too, to run their
/// linkers, so the mutex must not be held while a driver builds or runs a kernel.
void holdAcrossFork(std::mutex &, LockRank);

struct ForkSafeMutex : std::mutex {
  explicit ForkSafeMutex(LockRank rank = LockRank::Innermost) { holdAcrossFork(*this, rank); }
};

} // namespace dpcxx::runtime
