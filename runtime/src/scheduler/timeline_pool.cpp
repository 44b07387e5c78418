#include "runtime/src/scheduler/timeline_pool.hpp"

#include <algorithm>
#include <utility>

namespace dpcxx::runtime {

TimelinePool::~TimelinePool() {
  first.release();
  for (Timeline *each : others())
    each->release();
}

bool TimelinePool::holds(const Timeline *timeline) const {
  return timeline == &first || std::ranges::count(others(), timeline) != 0;
}

/// Creates the next one if there are not so many.
Timeline &TimelinePool::other(size_t index) {
  if (Timeline *known = slots[index])
    return *known;
  while (index != 0 && !slots[index - 1])
    --index;
  Timeline *winner = nullptr;
  Timeline &fresh = Timeline::acquire(*first.device, options);
  if (slots[index].compare_exchange_strong(winner, &fresh))
    return fresh;
  fresh.release();
  return *winner;
}

Timeline &TimelinePool::chooseAmongAll(std::span<const EventPtr> dependencies) {
  bool isBlocked = false;
  for (const EventPtr &each : dependencies) {
    const bool isResolved = each->isResolved();
    isBlocked |= !isResolved;
    if (holds(each->timeline) &&
        (isResolved ? each->timeline->endsWith(*each) : !std::exchange(each->isContinued, true)))
      return *each->timeline;
  }
  // What is idle now says nothing of the time when a blocked command will start.
  if (!isBlocked) {
    if (first.isKnownIdle() || first.end() == barrierPosition)
      return first;
    for (size_t index = 0; index < MaxOthers; ++index)
      if (const Timeline *each = slots[index]; !each || each->isKnownIdle())
        return other(index);
  }
  // Threads may take the same turn, which is cheaper than to prevent it.
  const size_t next = turn.load(std::memory_order_relaxed);
  turn.store(next == MaxOthers ? 0 : next + 1, std::memory_order_relaxed);
  return next == 0 ? first : other(next - 1);
}

void TimelinePool::join() {
  for (Timeline *each : others())
    first.follow(*each);
}

void TimelinePool::serialize() {
  if (!isSerial.exchange(true))
    join();
}

void TimelinePool::finish() {
  for (Timeline *each : others())
    if (!each->isKnownIdle())
      each->finish();
  // The program may have put work of its own into this one.
  first.finish();
}

bool TimelinePool::isIdle() {
  return first.isIdle() && std::ranges::all_of(others(), &Timeline::isIdle);
}

std::vector<Stream *> TimelinePool::streams() const {
  std::vector<Stream *> all = {first.stream.get()};
  for (const Timeline *each : others())
    all.push_back(each->stream.get());
  return all;
}

} // namespace dpcxx::runtime
