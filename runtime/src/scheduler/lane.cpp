#include "runtime/src/scheduler/lane.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <bit>
#include <utility>
#include <vector>

namespace dpcxx::runtime {
namespace {

struct LaneList {
  std::recursive_mutex mutex;
  std::vector<Lane *> lanes;
};

LaneList &laneList() {
  static auto *const list = new LaneList;
  return *list;
}

} // namespace

Lane::Lane(DeviceState &device, std::unique_ptr<Stream> stream, Kind kind)
    : device(device), stream(std::move(stream)), kind(kind) {}

Lane &Lane::acquire(DeviceState &device, bool timed) {
  const Kind kind = timed ? Kind::Timed : Kind::Plain;
  LaneList &list = laneList();
  const std::lock_guard lock(list.mutex);
  for (Lane *lane : list.lanes)
    if (!lane->isTaken && &lane->device == &device && lane->kind == kind) {
      lane->isTaken = true;
      return *lane;
    }
  return *list.lanes.emplace_back(new Lane(device, device.native.createStream(timed), kind));
}

Lane &Lane::adopt(DeviceState &device, void *nativeStream,
                  const std::function<std::unique_ptr<Stream>()> &wrap) {
  LaneList &list = laneList();
  const std::lock_guard lock(list.mutex);
  for (Lane *lane : list.lanes)
    if (lane->kind == Kind::Adopted && lane->stream->nativeHandle() == nativeStream &&
        !std::exchange(lane->isTaken, true))
      return *lane;
  return *list.lanes.emplace_back(new Lane(device, wrap(), Kind::Adopted));
}

Lane &Lane::forDownloads(DeviceState &device) {
  LaneList &list = laneList();
  const std::lock_guard lock(list.mutex);
  for (Lane *lane : list.lanes)
    if (lane->isForDownloads && &lane->device == &device)
      return *lane;
  Lane &lane = acquire(device, false);
  lane.isForDownloads = true;
  return lane;
}

void Lane::finishAll() noexcept {
  LaneList &list = laneList();
  std::unique_lock lock(list.mutex);
  const std::vector<Lane *> lanes = list.lanes;
  lock.unlock();
  for (Lane *lane : lanes) {
    try {
      if (const EventPtr event = lane->lastEvent(); event && !event->isKnownComplete())
        lane->finish();
    } catch (const sycl::exception &) {
      continue;
    }
  }
}

void Lane::release() noexcept {
  {
    // The last event names the queue that is going.
    const std::lock_guard lock(mutex);
    if (last)
      last->isReusable = false;
  }
  const std::lock_guard lock(laneList().mutex);
  isTaken = false;
}

void Lane::markLastIfWanted() {
  if (last.use_count() > 1 && !last->marker && !last->isKnownComplete())
    last->marker = stream->mark(false);
}

void Lane::advance(QueueState &queue) {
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

void Lane::issue(const EventPtr &event, const std::function<void()> &work) {
  std::vector<std::shared_ptr<Marker>> markers;
  for (const EventPtr &dependency : event->dependencies)
    if (dependency->lane != this && !dependency->isKnownComplete())
      markers.push_back(dependency->lane->markerOf(*dependency));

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

std::shared_ptr<Marker> Lane::markerOf(Event &event) {
  const std::lock_guard lock(mutex);
  if (!event.marker && !event.isKnownComplete())
    event.marker = stream->mark(false);
  return event.marker;
}

EventPtr Lane::lastEvent() {
  const std::lock_guard lock(mutex);
  return last;
}

void Lane::wait(Event &event) {
  std::unique_lock lock(mutex);
  const std::shared_ptr<Marker> marker = event.marker;
  lock.unlock();
  if (marker)
    marker->wait();
  else
    stream->finish();
  event.state = Event::State::Complete;
}

void Lane::poll(Event &event) {
  if (const auto marker = markerOf(event); marker && marker->isReached())
    event.state = Event::State::Complete;
}

void Lane::finish() {
  const EventPtr event = lastEvent();
  stream->finish();
  // An event that is not yet resolved belongs to the thread that is issuing it.
  auto issued = Event::State::Issued;
  if (event)
    event->state.compare_exchange_strong(issued, Event::State::Complete);
}

bool Lane::isIdle() {
  const EventPtr event = lastEvent();
  return !event || event->isComplete();
}

bool Lane::reserve(Block &block, size_t size) {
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

void *Lane::scratch(size_t size) {
  reserve(scratchBlock, size);
  return scratchBlock.address;
}

uint32_t *Lane::counters(size_t count) {
  constexpr std::byte Zero[1] = {};
  if (reserve(counterBlock, count * sizeof(uint32_t)))
    stream->fill(counterBlock.address, Zero, counterBlock.size);
  return static_cast<uint32_t *>(counterBlock.address);
}

} // namespace dpcxx::runtime
