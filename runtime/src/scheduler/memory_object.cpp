#include "runtime/src/scheduler/memory_object.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/platform/fork.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <mutex>
#include <new>
#include <set>
#include <string>

namespace dpcxx::runtime {
namespace {

constexpr size_t SmallestAlignment = 128;

[[noreturn]] void failToAllocate(size_t size, const std::string &where) {
  fail(sycl::errc::memory_allocation,
       "cannot allocate " + std::to_string(size) + " bytes for a buffer on " + where);
}

/// Those with memory on a device whose driver shuts down among the static objects.
struct MemoryObjectList {
  ForkSafeMutex mutex;
  std::set<MemoryObject *> objects;
} &onDevices = *new MemoryObjectList;

} // namespace

const MemoryObject::Copy *MemoryObject::Segment::copyIn(MemorySpace space) const {
  const auto found = std::ranges::find(current, space, &Copy::space);
  return found == current.end() ? nullptr : &*found;
}

void MemoryObject::Segment::addReader(const EventPtr &reader) {
  // A timeline runs in order, so the new reader stands for those that are already in its timeline.
  if (std::has_single_bit(readers.size()))
    std::erase_if(readers, [&](const EventPtr &earlier) {
      return earlier->isResolved() &&
             (earlier->timeline == reader->timeline || earlier->isKnownComplete());
    });
  readers.push_back(reader);
}

MemoryObject::MemoryObject(size_t size, size_t alignment, const void *data, bool isWritable,
                           std::unique_ptr<sycl::detail::host_allocator> allocator)
    : size(size), alignment(std::max(alignment, SmallestAlignment)),
      allocator(std::move(allocator)), host(static_cast<std::byte *>(const_cast<void *>(data))),
      userMemory(isWritable ? host : nullptr), isHostWritable(data && isWritable),
      segments{{0, {}}, {size, {}}} {
  if (data)
    segments[0].current.push_back({nullptr, nullptr});
}

MemoryObject::~MemoryObject() {
  if (!deviceMemory.empty()) {
    const std::lock_guard lock(onDevices.mutex);
    onDevices.objects.erase(this);
  }
  // Commands in the graph keep the memory object alive, so these are all in streams.
  try {
    for (const EventPtr &user : users())
      if (user->state == Event::State::Issued)
        user->wait();
  } catch (const sycl::exception &) {
    // The device has failed; whoever waits for its queue is told.
  }
  for (const auto &[device, address] : deviceMemory)
    device->freeQuietly(address);
  if (ownsHost && allocator)
    allocator->deallocate(host, std::max<size_t>(size, 1));
  else if (ownsHost)
    ::operator delete(host, std::align_val_t(alignment));
}

void MemoryObject::makeHostWritable() {
  if (isHostWritable)
    return;
  void *memory = allocator ? allocator->allocate(std::max<size_t>(size, 1))
                           : ::operator new(size, std::align_val_t(alignment), std::nothrow);
  if (!memory)
    failToAllocate(size, "the host");
  const auto isOnHost = [](const auto &entry) { return entry.second.copyIn(nullptr) != nullptr; };
  if (host && std::ranges::any_of(segments, isOnHost))
    std::memcpy(memory, host, size);
  host = static_cast<std::byte *>(memory);
  ownsHost = isHostWritable = true;
}

std::byte *MemoryObject::addressIn(MemorySpace space) {
  if (!space) {
    if (!host)
      makeHostWritable();
    return host;
  }
  if (const auto found = deviceMemory.find(space); found != deviceMemory.end())
    return found->second;
  void *memory = space->native.allocate(MemoryKind::Device, std::max<size_t>(size, 1), alignment);
  if (!memory)
    failToAllocate(size, "'" + space->properties.name + "'");
  if (!space->platform.backend.traits.outlivesStaticObjects) {
    const std::lock_guard lock(onDevices.mutex);
    onDevices.objects.insert(this);
  }
  return deviceMemory[space] = static_cast<std::byte *>(memory);
}

void MemoryObject::takeSnapshots() {
  for (const auto &[begin, segment] : segments) {
    if (segment.current.empty() || segment.copyIn(nullptr))
      continue;
    const Copy &copy = segment.current.front();
    if (snapshots.contains(copy.space) || copy.space->platform.backend.traits.outlivesStaticObjects)
      continue;
    std::shared_ptr<std::byte[]> bytes(new std::byte[size]);
    Stream &stream = *Timeline::forDownloads(*copy.space).stream;
    stream.copy(bytes.get(), deviceMemory.at(copy.space), size);
    stream.finish();
    snapshots.emplace(copy.space, std::move(bytes));
  }
}

void MemoryObject::snapshotAll() noexcept {
  const std::lock_guard graphLock(graphMutex());
  const std::lock_guard listLock(onDevices.mutex);
  for (MemoryObject *object : onDevices.objects) {
    try {
      // A command that is still held back would change the contents later.
      if (std::ranges::all_of(object->users(), &Event::isResolved))
        object->takeSnapshots();
    } catch (const std::exception &) {
      continue;
    }
  }
}

std::byte *MemoryObject::initialContents(EventPtr producer) {
  makeHostWritable();
  segments[0].current = {{nullptr, std::move(producer)}};
  return host;
}

void MemoryObject::protectUserMemory() {
  if (!ownsHost && !written)
    isHostWritable = false;
}

void MemoryObject::noteUseOn(DeviceState &device) {
  lastDevice = &device;
  if (auto lease = device.lease.lock(); lease && std::ranges::count(leases, lease) == 0)
    leases.push_back(std::move(lease));
}

std::vector<EventPtr> MemoryObject::users() const {
  std::vector<EventPtr> events;
  for (const auto &[begin, segment] : segments) {
    for (const Copy &copy : segment.current)
      if (copy.producer)
        events.push_back(copy.producer);
    events.insert(events.end(), segment.readers.begin(), segment.readers.end());
  }
  return events;
}

MemoryObject::Segments::iterator MemoryObject::splitAt(size_t offset) {
  const auto containing = std::prev(segments.upper_bound(offset));
  return segments.try_emplace(offset, containing->second).first;
}

std::ranges::subrange<MemoryObject::Segments::iterator>
MemoryObject::segmentsOf(const Requirement &requirement) {
  assert(requirement.begin <= requirement.end && requirement.end <= size);
  return {splitAt(requirement.begin), splitAt(requirement.end)};
}

void MemoryObject::allocateFor(const Requirement &requirement) {
  bool writesHost = requirement.writes && !requirement.space;
  for (const auto &[begin, segment] : segmentsOf(requirement))
    if (requirement.needsContents && !segment.current.empty() &&
        !segment.copyIn(requirement.space) && !segment.copyIn(nullptr)) {
      writesHost = true;
      Timeline::forDownloads(*segment.current.front().space);
    }
  if (writesHost)
    makeHostWritable();
  addressIn(requirement.space);
}

/// Between two devices, data goes by way of the host.
void MemoryObject::bring(Segments::iterator position, MemorySpace space, Timeline *uploads,
                         std::vector<SubmissionPtr> &transfers) {
  Segment &segment = position->second;
  if (segment.current.empty() || segment.copyIn(space))
    return;
  if (space)
    bring(position, nullptr, uploads, transfers);
  assert(!space || segment.copyIn(nullptr));
  assert(space || isHostWritable);
  const Copy source = space ? *segment.copyIn(nullptr) : segment.current.front();
  Timeline *timeline = space ? uploads : &Timeline::forDownloads(*source.space);

  const size_t begin = position->first, count = std::next(position)->first - begin;
  const auto saved = snapshots.contains(source.space) ? snapshots.at(source.space) : nullptr;
  const auto transfer =
      std::make_shared<Submission>(timeline, [timeline, count, to = addressIn(space) + begin,
                                              from = addressIn(source.space) + begin, saved, begin,
                                              keptAlive = shared_from_this()] {
        if (saved)
          std::memcpy(to, saved.get() + begin, count);
        else
          timeline->stream->copy(to, from, count);
      });
  transfer->dependOn(source.producer);
  link(transfer);
  segment.current.push_back({space, transfer->event});
  transfers.push_back(transfer);
}

std::vector<SubmissionPtr> MemoryObject::schedule(Submission &command,
                                                  std::span<Requirement> requirements,
                                                  Timeline *uploads) {
  // First all that can fail, so that a failure leaves the record as it was.
  for (const Requirement &each : requirements)
    each.object->allocateFor(each);

  std::vector<SubmissionPtr> transfers;
  for (Requirement &each : requirements) {
    each.address = each.object->addressIn(each.space) + each.begin;
    const auto covered = each.object->segmentsOf(each);
    for (auto position = covered.begin(); position != covered.end(); ++position) {
      if (each.needsContents)
        each.object->bring(position, each.space, uploads, transfers);
      for (const Copy &copy : position->second.current)
        if (each.writes || copy.space == each.space)
          command.dependOn(copy.producer);
      if (each.writes)
        for (const EventPtr &reader : position->second.readers)
          command.dependOn(reader);
    }
  }

  // Last, so that a command's own write does not hide the contents from its other accessors.
  for (const Requirement &each : requirements) {
    each.object->written |= each.writes;
    if (each.writes && each.space)
      each.object->snapshots.erase(each.space);
    const auto covered = each.object->segmentsOf(each);
    if (each.writes && !covered.empty()) {
      assert(each.space || each.object->isHostWritable);
      covered.front().second = {{{each.space, command.event}}, {}};
      each.object->segments.erase(std::next(covered.begin()), covered.end());
    } else {
      for (auto &[begin, segment] : covered)
        segment.addReader(command.event);
    }
  }
  return transfers;
}

} // namespace dpcxx::runtime
