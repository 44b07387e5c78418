#include "runtime/src/scheduler/host_access.hpp"

#include "runtime/src/scheduler/deadlock.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace dpcxx::runtime {
namespace {

std::span<const std::byte> ownStack() {
  thread_local const std::span<const std::byte> stack = [] {
    void *begin = nullptr;
    size_t size = 0;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &begin, &size);
      pthread_attr_destroy(&attributes);
    }
    return std::span(static_cast<const std::byte *>(begin), size);
  }();
  return stack;
}

} // namespace

HostAccess::HostAccess(Requirement wanted)
    : requirement(std::move(wanted)), end(std::make_shared<Submission>(nullptr, nullptr)),
      creatorsStack(ownStack()) {
  Event &event = *end->event;
  event.hold = std::make_shared<HostHold>();
  std::vector<EventPtr> earlier;
  std::set<EventPtr> own;
  std::vector<SubmissionPtr> transfers;
  {
    const std::lock_guard lock(graphMutex());
    transfers = MemoryObject::schedule(*end, {&requirement, 1}, nullptr);
    // The end of an access depends only on its thread's live ones, and on all that it conflicts
    // with.
    for (EventPtr &dependency : std::exchange(event.dependencies, {})) {
      if (dependency->hold && dependency->hold->creator == event.hold->creator &&
          !dependency->failure) {
        own.insert(dependency->dependencies.begin(), dependency->dependencies.end());
        own.insert(std::move(dependency));
      } else {
        earlier.push_back(std::move(dependency));
      }
    }
    std::erase_if(own, [](const EventPtr &each) { return each->hold->isReleased.load(); });
    event.dependencies.assign(own.begin(), own.end());
    link(end);
  }
  try {
    for (const SubmissionPtr &transfer : transfers)
      start(transfer);
    for (const EventPtr &dependency : earlier)
      dependency->wait();
    if (!own.empty())
      waitUnlessDeadlocked([&] {
        return std::ranges::all_of(own, [](const EventPtr &each) {
          return each->hold->isReleased || each->hold->copiesOnCreatorsStack != 0;
        });
      });
  } catch (...) {
    release();
    throw;
  }
}

void HostAccess::countCopy(const void *accessor, int change) {
  if (uintptr_t(accessor) - uintptr_t(creatorsStack.data()) < creatorsStack.size())
    end->event->hold->copiesOnCreatorsStack += change;
}

void HostAccess::release() {
  end->event->hold->isReleased = true;
  start(end);
}

} // namespace dpcxx::runtime
