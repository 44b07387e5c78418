#include "runtime/src/scheduler/timeline.hpp"

#include "runtime/src/backends/floating_point.hpp"
#include "runtime/src/platform/fork.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/workers.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

namespace dpcxx::runtime {
namespace {

struct TimelineList {
  ForkSafeMutex mutex{LockRank::TimelineList};
  std::vector<Timeline *> timelines;
} &list = *new TimelineList;

std::unique_ptr<Stream> createStream(DeviceState &device, StreamOptions options) {
  const DefaultFloatingPoint forDriverThreads;
  return device.native.createStream(options);
}

} // namespace

Timeline::Timeline(bool survivesFork) : survivesFork(survivesFork) {
  if (survivesFork)
    holdAcrossFork(mutex, LockRank::Timeline);
}

Timeline &Timeline::open(DeviceState &device, std::unique_ptr<Stream> stream, Use use,
                         StreamOptions options) {
  const bool survivesFork = device.platform.backend.traits.survivesFork;
  const std::lock_guard listLock(list.mutex);
  const auto closed = std::ranges::find_if(list.timelines, [&](const Timeline *each) {
    return each->use == Use::Closed && each->survivesFork == survivesFork &&
           !each->device->isLost();
  });
  Timeline &timeline = closed != list.timelines.end()
                           ? **closed
                           : *list.timelines.emplace_back(new Timeline(survivesFork));
  const std::lock_guard lock(timeline.mutex);
  timeline.device = &device;
  timeline.stream = std::move(stream);
  timeline.sink = timeline.stream.get();
  timeline.use = use;
  timeline.options = options;
  return timeline;
}

Timeline &Timeline::acquire(DeviceState &device, StreamOptions options) {
  device.throwIfLost();
  // A spare one may still be running the work of its last queue, which would hold up the new one.
  // It is taken only to keep the number of streams in bounds.
  constexpr size_t MostBusy = 32;
  std::vector<Timeline *> busy;
  std::unique_lock lock(list.mutex);
  Timeline *found = nullptr;
  for (size_t next = 0; !found && next < list.timelines.size(); ++next) {
    Timeline *const each = list.timelines[next];
    if (each->use != Use::Spare || each->device != &device || each->options != options)
      continue;
    each->use = Use::Queue;
    lock.unlock();
    if (busy.size() == MostBusy || each->hasStopped())
      found = each;
    else
      busy.push_back(each);
    lock.lock();
  }
  for (Timeline *each : busy)
    each->use = Use::Spare;
  lock.unlock();
  return found ? *found : open(device, createStream(device, options), Use::Queue, options);
}

Timeline &Timeline::adopt(DeviceState &device, std::unique_ptr<Stream> stream) {
  return open(device, std::move(stream), Use::Adopted, {});
}

Timeline &Timeline::forDownloads(DeviceState &device) {
  device.throwIfLost();
  std::unique_lock lock(list.mutex);
  for (Timeline *each : list.timelines)
    if (each->use == Use::Downloads && each->device == &device)
      return *each;
  lock.unlock();
  return open(device, createStream(device, {}), Use::Downloads, {});
}

void Timeline::release() noexcept {
  if (device->isLost())
    return;
  {
    // The last event names the queue that is going.
    const std::scoped_lock locks(list.mutex, mutex);
    if (last)
      last->isReusable = false;
    if (use == Use::Queue) {
      use = Use::Spare;
      return;
    }
  }
  if (hasReached(issued))
    return close();
  // A queue's destructor does not wait.
  try {
    runOnWorker([this, lease = device->lease.lock()] { close(); });
  } catch (const std::exception &) {
    close();
  }
}

void Timeline::close() noexcept {
  finishQuietly();
  noteReached(issued);
  std::unique_lock lock(mutex);
  last.reset();
  heldConstants.clear();
  const std::shared_ptr<Stream> closed = std::move(stream);
  lock.unlock();
  for (Block *block : {&scratchBlock, &counterBlock, &constantBlock})
    if (void *address = std::exchange(*block, {}).address)
      device->freeUnused(address);
  const std::lock_guard listLock(list.mutex);
  use = Use::Closed;
}

void Timeline::closeAll(const DeviceState &device) noexcept {
  std::unique_lock lock(list.mutex);
  std::vector<Timeline *> own = list.timelines;
  std::erase_if(
      own, [&](Timeline *each) { return each->device != &device || each->use == Use::Closed; });
  lock.unlock();
  for (Timeline *each : own)
    each->close();
}

std::vector<Timeline *> Timeline::allUsable() {
  const std::lock_guard lock(list.mutex);
  std::vector<Timeline *> usable = list.timelines;
  std::erase_if(usable,
                [](Timeline *each) { return each->use == Use::Closed || each->device->isLost(); });
  return usable;
}

void Timeline::finishQuietly() noexcept try {
  if (!hasReached(issued))
    finish();
} catch (const sycl::exception &) {
  return;
}

void Timeline::finishAll(const std::function<bool(const DeviceState &)> &isWanted) noexcept {
  for (Timeline *each : allUsable())
    if (isWanted(*each->device))
      each->finishQuietly();
}

void Timeline::finishKernelsOf(const void *library) noexcept {
  for (Timeline *each : allUsable()) {
    std::unique_lock lock(each->mutex);
    const bool hasLaunched = std::erase(each->libraries, library) != 0;
    lock.unlock();
    if (hasLaunched)
      each->finishQuietly();
  }
}

bool Timeline::hasStopped() noexcept try { return isIdle(); } catch (const sycl::exception &) {
  return true;
}

bool Timeline::areAllIdle() noexcept {
  return std::ranges::all_of(allUsable(), &Timeline::hasStopped);
}

void Timeline::append(EventPtr event) {
  if (last && (last.use_count() > 1 + !last->waitList.empty() || last->isWeaklyHeld) &&
      !last->marker && !last->isKnownComplete())
    last->marker = stream->mark(false);
  last = std::move(event);
  numberLast();
}

void Timeline::numberLast() {
  const uint64_t position = issued + 1;
  last->position.store(position, std::memory_order_relaxed);
  issued.store(position, std::memory_order_release);
}

void Timeline::advance(QueueState &queue) {
  if (last.use_count() == 1 && last->isReusable && !last->isWeaklyHeld) {
    last->marker.reset();
    return numberLast();
  }
  auto event = std::make_shared<Event>(Event::State::Issued, this);
  event->device = device;
  event->queue = queue.weak_from_this();
  event->isReusable = true;
  append(std::move(event));
}

void Timeline::keepWaitList(std::vector<EventPtr> dependencies) {
  std::erase_if(dependencies, std::mem_fn(&Event::isKnownComplete));
  if (dependencies.empty())
    return;
  // A program that never waits would keep them all, so now and then the device is asked.
  constexpr size_t Batch = 64;
  if (withWaitLists.size() >= 2 * Batch && withWaitLists.size() % Batch == 0) {
    Event &old = *withWaitLists[2 * Batch - 1];
    if (!old.marker)
      old.marker = stream->mark(false);
    if (old.marker->isReached())
      dropWaitLists(old.position);
  }
  last->waitList = std::move(dependencies);
  withWaitLists.push_back(last);
}

void Timeline::dropWaitLists(uint64_t upTo) {
  for (; !withWaitLists.empty() && withWaitLists.front()->position <= upTo;
       withWaitLists.pop_front())
    withWaitLists.front()->waitList.clear();
}

std::vector<EventPtr> Timeline::waitListOf(const Event &event) {
  device->throwIfLost();
  const std::lock_guard lock(mutex);
  return event.waitList;
}

void Timeline::noteWeakReference(Event &event) {
  if (event.device->isLost())
    return;
  const std::lock_guard lock(mutex);
  event.isWeaklyHeld = true;
}

void Timeline::issue(const EventPtr &event, const std::function<void()> &work, bool isUsersCode) {
  device->throwIfLost();
  std::vector<EventPtr> incomplete;
  std::vector<std::shared_ptr<Marker>> markers;
  for (const EventPtr &dependency : event->dependencies) {
    assert(dependency->isResolved());
    if (dependency->isKnownComplete())
      continue;
    assert(device->reaches(*dependency->timeline->device));
    incomplete.push_back(dependency);
    if (dependency->timeline != this)
      markers.push_back(dependency->timeline->markerOf(*dependency));
  }

  std::unique_lock lock(mutex);
  // Other threads may issue while the user's code runs, so its event gets its place afterwards.
  append(isUsersCode ? std::make_shared<Event>(Event::State::Issued, this) : event);
  keepWaitList(std::move(incomplete));
  for (const auto &marker : markers)
    if (marker)
      stream->waitFor(marker);
  Profile *const profile = event->profile.get();
  if (profile && !profile->start && !profile->isTag)
    profile->start = stream->mark(true);
  if (isUsersCode) {
    lock.unlock();
    work();
    lock.lock();
    append(event);
  } else if (work) {
    work();
  }
  if (profile)
    event->marker = profile->end = stream->mark(true);
}

void Timeline::follow(Timeline &other) {
  if (other.isKnownIdle())
    return;
  std::unique_lock otherLock(other.mutex);
  const std::shared_ptr<Marker> marker = other.stream->mark(false);
  otherLock.unlock();
  const std::lock_guard lock(mutex);
  stream->waitFor(marker);
}

std::shared_ptr<Marker> Timeline::markerOf(Event &event) {
  device->throwIfLost();
  const std::lock_guard lock(mutex);
  if (!event.marker && !event.isKnownComplete() && stream)
    event.marker = stream->mark(false);
  return event.marker;
}

void Timeline::noteReached(uint64_t position) {
  const std::lock_guard lock(mutex);
  assert(position <= issued);
  reached = std::max<uint64_t>(reached, position);
  dropWaitLists(position);
}

void Timeline::noteComplete(Event &event) {
  if (event.position != UINT64_MAX)
    return noteReached(event.position);
  event.state = Event::State::Complete;
}

void Timeline::wait(Event &event) {
  device->throwIfLost();
  std::unique_lock lock(mutex);
  const std::shared_ptr<Marker> marker = event.marker;
  lock.unlock();
  if (marker)
    marker->wait();
  else
    finish();
  noteComplete(event);
}

void Timeline::poll(Event &event) {
  const auto marker = markerOf(event);
  if (marker && !marker->isReached())
    return;
  // A driver may print a kernel's output, or report its fault, only in a wait.
  if (marker)
    marker->wait();
  noteComplete(event);
}

void Timeline::finish() {
  if (device->isLost() && hasReached(issued))
    return;
  device->throwIfLost();
  // With the lock, all commands up to `end` are wholly in the stream.
  std::unique_lock lock(mutex);
  const uint64_t end = issued;
  const std::shared_ptr<Stream> current = stream;
  lock.unlock();
  if (current)
    current->finish();
  noteReached(end);
}

bool Timeline::isIdle() {
  if (hasReached(issued))
    return true;
  device->throwIfLost();
  std::unique_lock lock(mutex);
  const EventPtr event = last;
  lock.unlock();
  return !event || event->isComplete();
}

bool Timeline::reserve(Block &block, size_t size) {
  constexpr size_t Smallest = 16384;
  if (size <= block.size)
    return false;
  if (Stream *const user = stream.get(); block.address)
    device->native.freeAfter({&user, 1}, MemoryKind::Device, std::exchange(block, {}).address);
  size = std::max(std::bit_ceil(size), Smallest);
  block.address = allocateScratch(size);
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

const void *Timeline::constants(std::span<const std::byte> bytes) {
  if (!std::ranges::equal(bytes, heldConstants)) {
    heldConstants.clear();
    reserve(constantBlock, bytes.size());
    stream->fill(constantBlock.address, bytes, 1);
    heldConstants.assign(bytes.begin(), bytes.end());
  }
  return constantBlock.address;
}

} // namespace dpcxx::runtime
