// The memory of a buffer and its sub-buffers: which copies are current, and who uses them.
//
// The host and each device that does not share its memory have room for a copy. For each segment
// of the bytes, the record lists the copies that are current, each with the command that produces
// it, and the commands that have read the segment since it was last written. A reader follows the
// producer of its own copy, which is a transfer if it had none. A writer follows all producers and
// readers, and leaves its own copy as the only current one.
//
// Reading the whole of a buffer that sub-buffers have cut up would cost a step for each segment,
// every time. So such a read follows a *sweep*: one empty command behind the producers of all
// segments, which the next such read renews only for the bytes that were written in between.
//
// Invariants:
// - The record runs ahead of the devices: it says what will be so once the commands submitted so
//   far have run. So no decision waits for a device.
// - Every unfinished command that touches a segment is among its producers and readers or the
//   readers of the whole, or precedes one of them. Waiting for `users` therefore waits for all.
// - A segment with no current copy has never been written, and needs no transfer.
// - The user's memory is written only if `isHostWritable`; else the first write moves the host's
//   copy.
#pragma once

#include "runtime/src/scheduler/scheduler.hpp"

#include <sycl/detail/buffer_base.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace dpcxx::runtime {

class MemoryObject;

/// The device whose memory holds a copy, or null for the host's.
using MemorySpace = DeviceState *;

inline MemorySpace memorySpaceOf(DeviceState &device) {
  return device.properties.sharesHostMemory ? nullptr : &device;
}

/// What a command needs of some bytes of a memory object.
struct Requirement {
  std::shared_ptr<MemoryObject> object;
  size_t begin = 0, end = 0;
  bool needsContents = true, writes = false;
  MemorySpace space = nullptr;
  // Set by `MemoryObject::schedule`.
  /// Where `begin` is.
  std::byte *address = nullptr;
  bool isSweeping = false;
};

/// Members need the graph's lock, except the constructor and the destructor.
class MemoryObject : public std::enable_shared_from_this<MemoryObject> {
public:
  /// `data` is the user's memory, or null. If it is writable, it becomes the host's copy.
  MemoryObject(size_t size, size_t alignment, const void *data, bool isWritable,
               std::unique_ptr<sycl::detail::host_allocator>);
  ~MemoryObject();

  /// Orders a command after earlier users, and later ones after it. Returns the linked transfers
  /// that it needs, for the caller to start. Data reaches a device by `uploads`.
  static std::vector<SubmissionPtr> schedule(Submission &, std::span<Requirement>,
                                             Timeline *uploads);

  /// Adds some of the commands that `schedule` would put first, to choose a timeline by.
  void suggestPredecessors(const Requirement &, std::vector<EventPtr> &) const;

  /// A driver may shut down before static buffers die. This keeps what only devices hold, for those
  /// buffers to write back. It takes the graph's lock, and all commands must have finished.
  static void snapshotAll() noexcept;

  /// Allocates on first use.
  std::byte *addressIn(MemorySpace);
  /// Host memory that counts as current, once `producer`, if any, is complete.
  std::byte *initialContents(EventPtr producer = nullptr);
  /// Keeps later commands from writing to the user's memory, if none has yet.
  void protectUserMemory();
  std::vector<EventPtr> users() const;
  bool wasWritten() const { return written; }
  void noteUseOn(DeviceState &);
  /// The writable memory that the buffer was made from, or null. Needs no lock.
  std::byte *originalMemory() const { return userMemory; }

  /// Keeps the user's memory alive.
  std::shared_ptr<const void> owner;
  /// Gets the errors of the buffer's destructor.
  std::weak_ptr<QueueState> lastQueue;
  /// Null until a device has used the buffer.
  DeviceState *lastDevice = nullptr;
  /// How many command graphs that use the buffer are recording. Needs no lock.
  std::atomic<unsigned> recordings = 0;

private:
  struct Copy {
    MemorySpace space;
    /// Null for the initial contents.
    EventPtr producer;
  };
  /// Sub-buffers cut the memory object into segments, which are independent of one another.
  struct Segment {
    std::vector<Copy> current;
    std::vector<EventPtr> readers;

    const Copy *copyIn(MemorySpace) const;
  };
  using Segments = std::map<size_t, Segment>;
  struct Sweep {
    EventPtr event;
    /// The beginnings and ends of what was written since.
    std::vector<std::pair<size_t, size_t>> stale;
  };

  Segments::iterator splitAt(size_t offset);
  std::ranges::subrange<Segments::iterator> segmentsOf(size_t begin, size_t end);
  /// What the next sweep has to look at.
  std::vector<std::pair<size_t, size_t>> staleRanges(MemorySpace) const;
  bool isSweeping(const Requirement &, const Timeline *uploads) const;
  EventPtr sweep(MemorySpace, Timeline *uploads, std::vector<SubmissionPtr> &transfers);
  void noteWrite(const Requirement &, const EventPtr &writer);
  /// Null if the data has to go by way of the host, or is there.
  const Copy *peerCopyFor(const Segment &, MemorySpace) const;
  void allocateFor(const Requirement &, bool isSweeping);
  void makeHostWritable();
  void takeSnapshots();
  void bring(Segments::iterator, MemorySpace, Timeline *uploads,
             std::vector<SubmissionPtr> &transfers);

  /// Of the devices that have used it.
  std::vector<std::shared_ptr<void>> leases;
  const size_t size, alignment;
  const std::unique_ptr<sycl::detail::host_allocator> allocator;
  std::byte *host;
  std::byte *const userMemory;
  bool ownsHost = false, isHostWritable, written = false;
  std::map<DeviceState *, std::byte *> deviceMemory;
  /// Copies of `deviceMemory` from `snapshotAll`, until the next write.
  std::map<DeviceState *, std::shared_ptr<std::byte[]>> snapshots;
  /// By their first byte. The last is an empty one at `size`.
  Segments segments;
  std::map<MemorySpace, Sweep> sweeps;
  /// The readers that followed a sweep. The segments do not list them.
  std::vector<EventPtr> wholeReaders;
};

} // namespace dpcxx::runtime
