#include "tests/mocks/gpu/machine.hpp"

#include <algorithm>
#include <cstdio>
#include <list>

struct dpcxx::runtime::gpu::opaque::Event {
  using Time = std::chrono::steady_clock::time_point;
  opaque::Context *context;
  bool isTimed;
  mock::Point point = {};
  /// Of the last recording, once that is reached.
  std::shared_ptr<Time> time = {};
};

namespace dpcxx::runtime::gpu::mock {
namespace {

auto &lanes = *new std::list<std::shared_ptr<Lane>>;

Point endOf(const std::shared_ptr<Lane> &lane) { return {lane, lane->done + lane->pending.size()}; }

/// Without a `waiter`, the long kernel goes on running, and the point may stay out of reach.
bool reach(const Point &goal, const char *waiter) {
  for (std::vector<Point> open = {goal}; !open.empty();) {
    const auto [lane, count] = open.back();
    if (!lane || lane->done >= count) {
      open.pop_back();
      continue;
    }
    const Lane::Command &next = lane->pending.front();
    if (next.after.lane && next.after.lane->done < next.after.count) {
      open.push_back(next.after);
      continue;
    }
    if (next.isLongKernel && !waiter)
      return false;
    if (next.isLongKernel)
      std::printf("%s waits for the long kernel\n", waiter);
    next.work();
    lane->pending.pop_front();
    ++lane->done;
  }
  return true;
}

template <typename Action> Status inContextOf(const opaque::Stream *stream, const Action &action) {
  return inContext(
      [&] { return stream->lane->context == currentContext() ? action() : InvalidHandle; });
}

template <typename Action> Status inContextOf(const opaque::Event *event, const Action &action) {
  return inContext([&] {
    if (event->context != currentContext())
      violate("an event is used outside its context");
    return action();
  });
}

} // namespace

Status enqueue(opaque::Stream *stream, Lane::Command command) {
  return inContextOf(stream, [&] {
    return command.work ? (stream->lane->pending.push_back(std::move(command)), Success)
                        : InvalidValue;
  });
}

bool isBusy(const opaque::Context *context) {
  return std::ranges::any_of(
      lanes, [&](const auto &each) { return each->context == context && !each->pending.empty(); });
}

bool isLongKernelRunning() {
  return setting("LONG_KERNEL") && std::ranges::any_of(lanes, [](const auto &each) {
           return std::ranges::any_of(each->pending, &Lane::Command::isLongKernel);
         });
}

Status finishContext() {
  return inContext([] {
    for (const auto &lane : lanes)
      if (lane->context == currentContext())
        reach(endOf(lane), "the context");
    return Success;
  });
}

Status createStream(opaque::Stream **stream, unsigned, int priority) {
  countCall(__func__);
  return inContext([&] {
    *stream = new opaque::Stream{lanes.emplace_back(new Lane{currentContext()}), priority};
    return Success;
  });
}
Status destroyStream(opaque::Stream *stream) {
  return inContextOf(stream, [&] {
    if (stream->lane->pending.empty())
      lanes.remove(stream->lane);
    return delete stream, Success;
  });
}
Status queryStream(opaque::Stream *stream) {
  return inContextOf(stream, [&] { return stream->lane->pending.empty() ? Success : NotReady; });
}
Status finishStream(opaque::Stream *stream) {
  return inContextOf(stream, [&] { return reach(endOf(stream->lane), "its queue"), Success; });
}
Status streamWaitEvent(opaque::Stream *stream, opaque::Event *event, unsigned) {
  return inContext([&] { return enqueue(stream, {[] {}, event->point}); });
}

Status createEvent(opaque::Event **event, unsigned flags) {
  return inContext([&] {
    return *event = new opaque::Event{currentContext(), !(flags & EventDisableTiming)}, Success;
  });
}
Status destroyEvent(opaque::Event *event) {
  if (!isShutDown() && event->context != currentContext())
    violate("an event is destroyed outside its context");
  return delete event, Success;
}
Status recordEvent(opaque::Event *event, opaque::Stream *stream) {
  return inContextOf(event, [&] {
    event->time = std::make_shared<opaque::Event::Time>();
    const bool wasIdle = stream->lane->pending.empty();
    const Status status =
        enqueue(stream, {[time = event->time] { *time = std::chrono::steady_clock::now(); }});
    event->point = endOf(stream->lane);
    if (wasIdle)
      reach(event->point, nullptr);
    return status;
  });
}
// Polling has to end some time, so it counts as a wait.
Status queryEvent(opaque::Event *event) {
  return inContextOf(event, [&] { return reach(event->point, nullptr) ? Success : NotReady; });
}
Status waitForEvent(opaque::Event *event) {
  return inContextOf(event, [&] { return reach(event->point, "an event"), Success; });
}
Status getElapsedTime(float *milliseconds, opaque::Event *start, opaque::Event *end) {
  return inContextOf(start, [&] {
    for (const opaque::Event *each : {start, end}) {
      if (!each->isTimed || !each->point.lane || each->context != start->context)
        return InvalidHandle;
      if (each->point.lane->done < each->point.count)
        return NotReady;
    }
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return Success;
  });
}

} // namespace dpcxx::runtime::gpu::mock
