// A device's stream, with the commands in it numbered in order. They complete in that order too, so
// one number says which are known to be complete.
//
// A native marker costs about as much as a launch. So an event gets one only if something still
// refers to it when the next command comes, or when someone polls it or waits for it in another
// stream. Waiting for an event without one waits for the whole stream, of which it is then the end.
#pragma once

#include "runtime/src/scheduler/event.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace dpcxx::runtime {

/// Never destroyed, since events point to it: the next queue reuses it.
class Timeline {
public:
  static Timeline &acquire(DeviceState &, bool timed);
  /// A timeline over a native stream of the user's, which it destroys after `release`.
  static Timeline &adopt(DeviceState &, std::unique_ptr<Stream>);
  /// The timeline on which data leaves a device, so that it need not wait for a queue's later work.
  static Timeline &forDownloads(DeviceState &);
  void release() noexcept;

  // These ignore errors, since nobody is there to catch them.
  static void finishAll(const std::function<bool(const DeviceState &)> &isWanted) noexcept;
  /// Finishes those that have launched a kernel of the library.
  static void finishKernelsOf(const void *library) noexcept;
  static bool areAllIdle() noexcept;
  /// Finishes and destroys the streams of a device that has no queue left.
  static void closeAll(const DeviceState &) noexcept;

  /// Calls `work`, which enqueues in the stream. Allocates nothing if the last event was dropped
  /// and there are no dependencies, which must be complete or in this timeline.
  template <typename Work>
  EventPtr issueDirectly(QueueState &queue, std::vector<EventPtr> &&dependencies,
                         const Work &work) {
    const std::lock_guard lock(mutex);
    advance(queue);
    if (!dependencies.empty())
      keepWaitList(std::move(dependencies));
    work();
    return last;
  }
  /// The event's dependencies must be resolved, and those of other devices complete.
  void issue(const EventPtr &, const std::function<void()> &work);

  bool hasReached(uint64_t position) const { return position <= reached; }
  void wait(Event &);
  void poll(Event &);
  /// For a resolved event. May be null if it is complete.
  std::shared_ptr<Marker> markerOf(Event &);
  std::vector<EventPtr> waitListOf(const Event &);
  void finish();
  bool isIdle();

  // Only for use in `work`. The memory is valid until the next command.
  void *scratch(size_t size);
  /// Zeroed; a kernel must leave them so.
  uint32_t *counters(size_t count);
  /// A copy of the bytes on the device.
  const void *constants(std::span<const std::byte>);
  void noteLaunchFrom(const void *library) {
    if (std::ranges::find(libraries, library) == libraries.end())
      libraries.push_back(library);
  }

  /// These change only while no queue has the timeline and all its events are complete.
  DeviceState *device = nullptr;
  std::shared_ptr<Stream> stream;

private:
  struct Block {
    void *address = nullptr;
    size_t size = 0;
  };

  enum class Use { Closed, Spare, Queue, Downloads, Adopted };

  explicit Timeline(bool survivesFork);
  static Timeline &open(DeviceState &, std::unique_ptr<Stream>, Use, bool timed);
  static std::vector<Timeline *> allUsable();
  void finishQuietly() noexcept;
  void close() noexcept;

  // These need the mutex.
  void advance(QueueState &);
  void append(EventPtr);
  void numberLast();
  void keepWaitList(std::vector<EventPtr> dependencies);
  void dropWaitLists(uint64_t upTo);
  /// True if the block is new.
  bool reserve(Block &, size_t size);

  void noteReached(uint64_t position);
  void noteComplete(Event &);

  const bool survivesFork;
  // Guarded by the list of timelines.
  Use use = Use::Closed;
  bool isTimed = false;

  std::mutex mutex;
  EventPtr last;
  /// The positions of the last event, and of the last that the host has waited for.
  std::atomic<uint64_t> issued = 0, reached = 0;
  /// The events that have a wait list, in order. Clearing those from the front keeps a chain of
  /// dependencies from growing without bound.
  std::deque<EventPtr> withWaitLists;
  std::vector<const void *> libraries;
  Block scratchBlock, counterBlock, constantBlock;
  std::vector<std::byte> heldConstants;
};

} // namespace dpcxx::runtime
