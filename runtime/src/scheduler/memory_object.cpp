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

static void addReader(std::vector<EventPtr> &readers, const EventPtr &reader) {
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
    device->freeUnused(address);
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
    failToAllocate(size, "a buffer on the host");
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
    failToAllocate(size, "a buffer on '" + space->properties.name + "'");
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
  std::vector<EventPtr> events = wholeReaders;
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

std::ranges::subrange<MemoryObject::Segments::iterator> MemoryObject::segmentsOf(size_t begin,
                                                                                 size_t end) {
  assert(begin <= end && end <= size);
  return {splitAt(begin), splitAt(end)};
}

void MemoryObject::suggestPredecessors(const Requirement &requirement,
                                       std::vector<EventPtr> &events) const {
  const Segment &segment = std::prev(segments.upper_bound(requirement.begin))->second;
  if (requirement.writes && !segment.readers.empty())
    events.push_back(segment.readers.back());
  if (const Copy *copy = segment.copyIn(requirement.space); copy && copy->producer)
    events.push_back(copy->producer);
}

/// A host accessor, which has no timeline, must see each command that it follows.
bool MemoryObject::isSweeping(const Requirement &requirement, const Timeline *uploads) const {
  constexpr size_t FewSegments = 8;
  return uploads && !requirement.writes && requirement.needsContents &&
         requirement.end - requirement.begin == size && segments.size() > FewSegments;
}

std::vector<std::pair<size_t, size_t>> MemoryObject::staleRanges(MemorySpace space) const {
  const auto known = sweeps.find(space);
  return known == sweeps.end() ? std::vector{std::pair(size_t(0), size)} : known->second.stale;
}

EventPtr MemoryObject::sweep(MemorySpace space, Timeline *uploads,
                             std::vector<SubmissionPtr> &transfers) {
  const auto stale = staleRanges(space);
  Sweep &latest = sweeps[space];
  if (stale.empty())
    return latest.event;
  const auto join = std::make_shared<Submission>(uploads, nullptr);
  // A producer that has been replaced since precedes the writer that replaced it.
  join->dependOn(latest.event);
  for (const auto &[begin, end] : stale) {
    const auto covered = segmentsOf(begin, end);
    for (auto position = covered.begin(); position != covered.end(); ++position) {
      bring(position, space, uploads, transfers);
      if (const Copy *copy = position->second.copyIn(space))
        join->dependOn(copy->producer);
    }
  }
  link(join);
  transfers.push_back(join);
  latest = {join->event, {}};
  return latest.event;
}

void MemoryObject::noteWrite(const Requirement &requirement, const EventPtr &writer) {
  assert(requirement.space || isHostWritable);
  const auto covered = segmentsOf(requirement.begin, requirement.end);
  covered.front().second = {{{requirement.space, writer}}, {}};
  segments.erase(std::next(covered.begin()), covered.end());
  if (requirement.end - requirement.begin == size)
    wholeReaders.clear();
  for (auto &[space, each] : sweeps)
    each.stale.emplace_back(requirement.begin, requirement.end);
  std::erase_if(sweeps,
                [&](const auto &each) { return each.second.stale.size() >= segments.size() - 1; });
}

auto MemoryObject::peerCopyFor(const Segment &segment, MemorySpace space) const -> const Copy * {
  if (!space || segment.copyIn(nullptr))
    return nullptr;
  const Copy &copy = segment.current.front();
  return space->reaches(*copy.space) && !snapshots.contains(copy.space) ? &copy : nullptr;
}

void MemoryObject::allocateFor(const Requirement &requirement, bool isSweeping) {
  bool writesHost = requirement.writes && !requirement.space;
  const auto prepareDownloads = [&](size_t begin, size_t end) {
    for (const auto &[first, segment] : segmentsOf(begin, end))
      if (!segment.current.empty() && !segment.copyIn(requirement.space) &&
          !segment.copyIn(nullptr) && !peerCopyFor(segment, requirement.space)) {
        writesHost = true;
        Timeline::forDownloads(*segment.current.front().space);
      }
  };
  if (isSweeping)
    for (const auto &[begin, end] : staleRanges(requirement.space))
      prepareDownloads(begin, end);
  else if (requirement.needsContents)
    prepareDownloads(requirement.begin, requirement.end);
  if (writesHost)
    makeHostWritable();
  addressIn(requirement.space);
}

/// Between two devices that are not peers, data goes by way of the host.
void MemoryObject::bring(Segments::iterator position, MemorySpace space, Timeline *uploads,
                         std::vector<SubmissionPtr> &transfers) {
  Segment &segment = position->second;
  if (segment.current.empty() || segment.copyIn(space))
    return;
  const Copy *const onPeer = peerCopyFor(segment, space);
  if (space && !onPeer)
    bring(position, nullptr, uploads, transfers);
  assert(space || isHostWritable);
  const Copy source = onPeer ? *onPeer : space ? *segment.copyIn(nullptr) : segment.current.front();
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
  for (Requirement &each : requirements) {
    each.isSweeping = each.object->isSweeping(each, uploads);
    each.object->allocateFor(each, each.isSweeping);
  }

  std::vector<SubmissionPtr> transfers;
  for (Requirement &each : requirements) {
    MemoryObject &object = *each.object;
    each.address = object.addressIn(each.space) + each.begin;
    if (each.isSweeping) {
      command.dependOn(object.sweep(each.space, uploads, transfers));
      continue;
    }
    const auto covered = object.segmentsOf(each.begin, each.end);
    for (auto position = covered.begin(); position != covered.end(); ++position) {
      if (each.needsContents)
        object.bring(position, each.space, uploads, transfers);
      for (const Copy &copy : position->second.current)
        if (each.writes || copy.space == each.space)
          command.dependOn(copy.producer);
      if (each.writes)
        for (const EventPtr &reader : position->second.readers)
          command.dependOn(reader);
    }
    if (each.writes && !covered.empty())
      for (const EventPtr &reader : object.wholeReaders)
        command.dependOn(reader);
  }

  // Last, so that a command's own write does not hide the contents from its other accessors.
  for (const Requirement &each : requirements) {
    MemoryObject &object = *each.object;
    object.written |= each.writes;
    if (each.writes && each.space)
      object.snapshots.erase(each.space);
    if (each.isSweeping)
      addReader(object.wholeReaders, command.event);
    else if (each.writes && each.begin != each.end)
      object.noteWrite(each, command.event);
    else
      for (auto &[begin, segment] : object.segmentsOf(each.begin, each.end))
        addReader(segment.readers, command.event);
  }
  return transfers;
}

} // namespace dpcxx::runtime
