#include "runtime/src/scheduler/storage.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/lane.hpp"

#include <algorithm>
#include <bit>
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

struct StorageList {
  std::mutex mutex;
  std::set<Storage *> storages;
};

StorageList &storagesOnDevices() {
  static auto *const list = new StorageList;
  return *list;
}

} // namespace

const Storage::Copy *Storage::Segment::copyIn(Place place) const {
  const auto found = std::ranges::find(current, place, &Copy::place);
  return found == current.end() ? nullptr : &*found;
}

void Storage::Segment::addReader(const EventPtr &reader) {
  // A lane runs in order, so the new reader stands for those that are already in its lane.
  if (std::has_single_bit(readers.size()))
    std::erase_if(readers, [&](const EventPtr &earlier) {
      return earlier->isResolved() && (earlier->lane == reader->lane || earlier->isKnownComplete());
    });
  readers.push_back(reader);
}

Storage::Storage(size_t size, size_t alignment, const void *data, bool isWritable,
                 std::unique_ptr<sycl::detail::host_allocator> allocator)
    : size(size), alignment(std::max(alignment, SmallestAlignment)),
      allocator(std::move(allocator)), host(static_cast<std::byte *>(const_cast<void *>(data))),
      isHostWritable(data && isWritable), segments{{0, {}}, {size, {}}} {
  if (data)
    segments[0].current.push_back({nullptr, nullptr});
}

Storage::~Storage() {
  if (!deviceMemory.empty()) {
    const std::lock_guard lock(storagesOnDevices().mutex);
    storagesOnDevices().storages.erase(this);
  }
  // Commands in the graph keep the storage alive, so these are all in streams.
  try {
    for (const EventPtr &user : users())
      if (user->state == Event::State::Issued)
        user->wait();
    for (const auto &[device, address] : deviceMemory)
      device->native.free(MemoryKind::Device, address);
  } catch (const sycl::exception &) {
    // The device is lost, and its memory with it; whoever waits for its queue is told.
  }
  if (ownsHost && allocator)
    allocator->deallocate(host, std::max<size_t>(size, 1));
  else if (ownsHost)
    ::operator delete(host, std::align_val_t(alignment));
}

void Storage::makeHostWritable() {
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

std::byte *Storage::addressIn(Place place) {
  if (!place) {
    if (!host)
      makeHostWritable();
    return host;
  }
  if (const auto found = deviceMemory.find(place); found != deviceMemory.end())
    return found->second;
  void *memory = place->native.allocate(MemoryKind::Device, std::max<size_t>(size, 1), alignment);
  if (!memory)
    failToAllocate(size, "'" + place->properties.name + "'");
  const std::lock_guard lock(storagesOnDevices().mutex);
  storagesOnDevices().storages.insert(this);
  return deviceMemory[place] = static_cast<std::byte *>(memory);
}

void Storage::rescue() {
  for (const auto &[begin, segment] : segments) {
    if (segment.current.empty() || segment.copyIn(nullptr))
      continue;
    const Copy &copy = segment.current.front();
    if (rescued.contains(copy.place))
      continue;
    std::shared_ptr<std::byte[]> bytes(new std::byte[size]);
    Stream &stream = *Lane::forDownloads(*copy.place).stream;
    stream.copy(bytes.get(), deviceMemory.at(copy.place), size);
    stream.finish();
    rescued.emplace(copy.place, std::move(bytes));
  }
}

void Storage::rescueAll() noexcept {
  const std::lock_guard graphLock(graphMutex());
  const std::lock_guard listLock(storagesOnDevices().mutex);
  for (Storage *storage : storagesOnDevices().storages) {
    try {
      // A command that is still held back would change the contents later.
      if (std::ranges::all_of(storage->users(), &Event::isResolved))
        storage->rescue();
    } catch (const std::exception &) {
      continue;
    }
  }
}

std::byte *Storage::initialContents(EventPtr producer) {
  makeHostWritable();
  segments[0].current = {{nullptr, std::move(producer)}};
  return host;
}

void Storage::protectUserMemory() {
  if (!ownsHost && !written)
    isHostWritable = false;
}

std::vector<EventPtr> Storage::users() const {
  std::vector<EventPtr> events;
  for (const auto &[begin, segment] : segments) {
    for (const Copy &copy : segment.current)
      if (copy.producer)
        events.push_back(copy.producer);
    events.insert(events.end(), segment.readers.begin(), segment.readers.end());
  }
  return events;
}

Storage::Segments::iterator Storage::splitAt(size_t offset) {
  const auto containing = std::prev(segments.upper_bound(offset));
  return segments.try_emplace(offset, containing->second).first;
}

std::ranges::subrange<Storage::Segments::iterator>
Storage::segmentsOf(const Requirement &requirement) {
  return {splitAt(requirement.begin), splitAt(requirement.end)};
}

void Storage::allocateFor(const Requirement &requirement) {
  bool writesHost = requirement.writes && !requirement.place;
  for (const auto &[begin, segment] : segmentsOf(requirement))
    if (requirement.needsContents && !segment.current.empty() &&
        !segment.copyIn(requirement.place) && !segment.copyIn(nullptr)) {
      writesHost = true;
      Lane::forDownloads(*segment.current.front().place);
    }
  if (writesHost)
    makeHostWritable();
  addressIn(requirement.place);
}

/// Between two devices, data goes by way of the host.
void Storage::bring(Segments::iterator position, Place place, Lane *uploads,
                    std::vector<CommandPtr> &transfers) {
  Segment &segment = position->second;
  if (segment.current.empty() || segment.copyIn(place))
    return;
  if (place)
    bring(position, nullptr, uploads, transfers);
  const Copy source = place ? *segment.copyIn(nullptr) : segment.current.front();
  Lane *lane = place ? uploads : &Lane::forDownloads(*source.place);

  const size_t begin = position->first, count = std::next(position)->first - begin;
  const auto saved = rescued.contains(source.place) ? rescued.at(source.place) : nullptr;
  const auto transfer = std::make_shared<Command>(
      lane, [lane, count, to = addressIn(place) + begin, from = addressIn(source.place) + begin,
             saved, begin, keptAlive = shared_from_this()] {
        if (saved)
          std::memcpy(to, saved.get() + begin, count);
        else
          lane->stream->copy(to, from, count);
      });
  transfer->dependOn(source.producer);
  link(transfer);
  segment.current.push_back({place, transfer->event});
  transfers.push_back(transfer);
}

std::vector<CommandPtr> Storage::schedule(Command &command, std::span<Requirement> requirements,
                                          Lane *uploads) {
  // First all that can fail, so that a failure leaves the record as it was.
  for (const Requirement &each : requirements)
    each.storage->allocateFor(each);

  std::vector<CommandPtr> transfers;
  for (Requirement &each : requirements) {
    each.address = each.storage->addressIn(each.place) + each.begin;
    const auto covered = each.storage->segmentsOf(each);
    for (auto position = covered.begin(); position != covered.end(); ++position) {
      if (each.needsContents)
        each.storage->bring(position, each.place, uploads, transfers);
      for (const Copy &copy : position->second.current)
        if (each.writes || copy.place == each.place)
          command.dependOn(copy.producer);
      if (each.writes)
        for (const EventPtr &reader : position->second.readers)
          command.dependOn(reader);
    }
  }

  // Last, so that a command's own write does not hide the contents from its other accessors.
  for (const Requirement &each : requirements) {
    each.storage->written |= each.writes;
    if (each.writes && each.place)
      each.storage->rescued.erase(each.place);
    for (auto &[begin, segment] : each.storage->segmentsOf(each))
      if (each.writes)
        segment = {{{each.place, command.event}}, {}};
      else
        segment.addReader(command.event);
  }
  return transfers;
}

} // namespace dpcxx::runtime
