// The timelines of one queue. An in-order queue has one. An out-of-order queue adds more as it
// finds commands that could overlap.
//
// The choice of a timeline changes only speed: a command waits for its dependencies wherever they
// are. So threads choose without a lock. A command goes behind a dependency that is the last in its
// timeline, which makes chains free of waits; else into an idle timeline; else into the next in
// turn.
//
// Barriers run in the first timeline, after it has been made to follow all others.
#pragma once

#include "runtime/src/scheduler/timeline.hpp"

#include <array>
#include <atomic>
#include <ranges>
#include <span>
#include <vector>

namespace dpcxx::runtime {

class TimelinePool {
public:
  TimelinePool(Timeline &first, StreamOptions options, bool mayGrow)
      : first(first), options(options), isSerial(!mayGrow) {}
  ~TimelinePool();

  /// Needs the graph's lock if a dependency is not resolved.
  Timeline &choose(std::span<const EventPtr> dependencies) {
    return isSerial.load(std::memory_order_relaxed) ? first : chooseAmongAll(dependencies);
  }
  /// Makes the first timeline follow what the others hold.
  void join();
  /// From now on all commands run in the first timeline, after the earlier ones.
  void serialize();
  /// To be called once a barrier is in the first timeline.
  void noteBarrier() { barrierPosition = first.end(); }
  /// Whether a new command in the timeline comes after the last barrier without waiting for it.
  bool isPastBarrier(const Timeline &timeline) const {
    return &timeline == &first || first.hasReached(barrierPosition);
  }

  void finish();
  bool isIdle();
  std::vector<Stream *> streams() const;

  Timeline &first;

private:
  Timeline &chooseAmongAll(std::span<const EventPtr> dependencies);
  Timeline &other(size_t index);
  bool holds(const Timeline *) const;
  /// The others that exist.
  auto others() const {
    return slots | std::views::transform([](const auto &slot) { return slot.load(); }) |
           std::views::take_while([](const Timeline *each) { return each != nullptr; });
  }

  /// With the first, as many as an NVIDIA GPU has hardware queues by default.
  static constexpr size_t MaxOthers = 7;

  const StreamOptions options;
  std::atomic<bool> isSerial;
  std::atomic<size_t> turn = 0;
  std::atomic<uint64_t> barrierPosition = 0;
  /// Filled from the front.
  std::array<std::atomic<Timeline *>, MaxOthers> slots = {};
};

} // namespace dpcxx::runtime
