#include "runtime/src/scheduler/event.hpp"

#include "runtime/src/scheduler/scheduler.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <set>

namespace dpcxx::runtime {

bool Event::isKnownComplete() const {
  const State now = state;
  return now == State::Complete || (now == State::Issued && timeline->hasReached(position));
}

bool Event::isComplete() {
  if (isResolved() && !isKnownComplete())
    timeline->poll(*this);
  return isKnownComplete();
}

void Event::wait() {
  if (!isResolved()) {
    if (device)
      device->throwIfLost();
    waitInGraph([this] { return isResolved(); });
  }
  if (failure) {
    yieldToExit();
    std::rethrow_exception(failure);
  }
  if (!isKnownComplete())
    timeline->wait(*this);
}

std::vector<EventPtr> Event::visibleDependencies() {
  std::unique_lock lock(graphMutex());
  std::vector<EventPtr> direct = dependencies;
  lock.unlock();
  if (isResolved() && !isKnownComplete())
    direct = timeline->waitListOf(*this);

  std::vector<EventPtr> visible;
  std::set<EventPtr> seen;
  for (const EventPtr &dependency : direct)
    for (EventPtr &each :
         dependency->device ? std::vector{dependency} : dependency->visibleDependencies())
      if (seen.insert(each).second)
        visible.push_back(std::move(each));
  return visible;
}

} // namespace dpcxx::runtime
