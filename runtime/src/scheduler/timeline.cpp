#include "runtime/src/scheduler/timeline.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <bit>
#include <utility>
#include <vector>

namespace dpcxx::runtime {
namespace {

struct TimelineList {
  std::recursive_mutex mutex;
  std::vector<Timeline *> timelines;
};

TimelineList &timelineList() {
  static auto *const list = new TimelineList;
  return *list;
}

} // namespace

Timeline::Timeline(DeviceState &device, std::unique_ptr<Stream> stream, Kind kind)
    : device(device), stream(std::move(stream)), kind(kind) {}

Timeline &Timeline::acquire(DeviceState &device, bool timed) {
  const Kind kind = timed ? Kind::Timed : Kind::Plain;
  TimelineList &list = timelineList();
  const std::lock_guard lock(list.mutex);
  for (Timeline *timeline : list.timelines)
    if (!timeline->isTaken && &timeline->device == &device && timeline->kind == kind) {
      timeline->isTaken = true;
      return *timeline;
    }
  return *list.timelines.emplace_back(
      new Timeline(device, device.native.createStream(timed), kind));
}

Timeline &Timeline::adopt(DeviceState &device, void *nativeStream,
                          const std::function<std::unique_ptr<Stream>()> &wrap) {
  TimelineList &list = timelineList();
  const std::lock_guard lock(list.mutex);
  for (Timeline *timeline : list.timelines)
    if (timeline->kind == Kind::Adopted && timeline->stream->nativeHandle() == nativeStream &&
        !std::exchange(timeline->isTaken, true))
      return *timeline;
  return *list.timelines.emplace_back(new Timeline(device, wrap(), Kind::Adopted));
}

Timeline &Timeline::forDownloads(DeviceState &device) {
  TimelineList &list = timelineList();
  const std::lock_guard lock(list.mutex);
  for (Timeline *timeline : list.timelines)
    if (timeline->isForDownloads && &timeline->device == &device)
      return *timeline;
  Timeline &timeline = acquire(device, false);
  timeline.isForDownloads = true;
  return timeline;
}

void Timeline::finishAll() noexcept {
  TimelineList &list = timelineList();
  std::unique_lock lock(list.mutex);
  const std::vector<Timeline *> timelines = list.timelines;
  lock.unlock();
  for (Timeline *timeline : timelines) {
    try {
      if (const EventPtr event = timeline->lastEvent(); event && !event->isKnownComplete())
        timeline->finish();
    } catch (const sycl::exception &) {
      continue;
    }
  }
}

void Timeline::release() noexcept {
  {
    // The last event names the queue that is going.
    const std::lock_guard lock(mutex);
    if (last)
      last->isReusable = false;
  }
  const std::lock_guard lock(timelineList().mutex);
  isTaken = false;
}

void Timeline::markLastIfWanted() {
  if (last.use_count() > 1 && !last->marker && !last->isKnownComplete())
    last->marker = stream->mark(false);
}

void Timeline::advance(QueueState &queue) {
  if (last.use_count() == 1 && last->isReusable) {
    last->marker.reset();
    last->state.store(Event::State::Issued, std::memory_order_relaxed);
    return;
  }
  markLastIfWanted();
  last = std::make_shared<Event>(Event::State::Issued, this);
  last->device = &device;
  last->queue = queue.weak_from_this();
  last->isReusable = true;
}

void Timeline::issue(const EventPtr &event, const std::function<void()> &work) {
  std::vector<std::shared_ptr<Marker>> markers;
  for (const EventPtr &dependency : event->dependencies)
    if (dependency->timeline != this && !dependency->isKnownComplete())
      markers.push_back(dependency->timeline->markerOf(*dependency));

  const std::lock_guard lock(mutex);
  markLastIfWanted();
  last = event;
  for (const auto &marker : markers)
    if (marker)
      stream->waitFor(marker);
  if (event->profile)
    event->profile->start = stream->mark(true);
  if (work)
    work();
  if (event->profile)
    event->marker = event->profile->end = stream->mark(true);
}

std::shared_ptr<Marker> Timeline::markerOf(Event &event) {
  const std::lock_guard lock(mutex);
  if (!event.marker && !event.isKnownComplete())
    event.marker = stream->mark(false);
  return event.marker;
}

EventPtr Timeline::lastEvent() {
  const std::lock_guard lock(mutex);
  return last;
}

void Timeline::wait(Event &event) {
  std::unique_lock lock(mutex);
  const std::shared_ptr<Marker> marker = event.marker;
  lock.unlock();
  if (marker)
    marker->wait();
  else
    stream->finish();
  event.state = Event::State::Complete;
}

void Timeline::poll(Event &event) {
  if (const auto marker = markerOf(event); marker && marker->isReached())
    event.state = Event::State::Complete;
}

void Timeline::finish() {
  const EventPtr event = lastEvent();
  stream->finish();
  // An event that is not yet resolved belongs to the thread that is issuing it.
  auto issued = Event::State::Issued;
  if (event)
    event->state.compare_exchange_strong(issued, Event::State::Complete);
}

bool Timeline::isIdle() {
  const EventPtr event = lastEvent();
  return !event || event->isComplete();
}

bool Timeline::reserve(Block &block, size_t size) {
  constexpr size_t Smallest = 16384, Alignment = 128;
  if (size <= block.size)
    return false;
  if (block.address)
    device.native.free(MemoryKind::Device, std::exchange(block, {}).address);
  size = std::max(std::bit_ceil(size), Smallest);
  block.address = device.native.allocate(MemoryKind::Device, size, Alignment);
  if (!block.address)
    fail(sycl::errc::memory_allocation, "the device has no memory left for a reduction");
  block.size = size;
  return true;
}

void *Timeline::scratch(size_t size) {
  reserve(scratchBlock, size);
  return scratchBlock.address;
}

uint32_t *Timeline::counters(size_t count) {
  constexpr std::byte Zero[1] = {};
  if (reserve(counterBlock, count * sizeof(uint32_t)))
    stream->fill(counterBlock.address, Zero, counterBlock.size);
  return static_cast<uint32_t *>(counterBlock.address);
}

} // namespace dpcxx::runtime
