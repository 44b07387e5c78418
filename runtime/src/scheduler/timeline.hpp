// A device's stream, with the commands in it numbered in order. They complete in that order too, so
// one number says which are known to be complete.
//
// A native marker costs about as much as a launch. So an event gets one only if something still
// refers to it when the next command comes, or when someone polls it or waits for it in another
// stream. Waiting for an event without one waits for the whole stream, of which it is then the end.
#pragma once

#include "runtime/src/scheduler/event.hpp"
#include "runtime/src/scheduler/issue_target.hpp"

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace dpcxx::runtime {

/// Never destroyed, since events point to it: the next queue reuses it.
class Timeline final : public IssueTarget {
public:
  static Timeline &acquire(DeviceState &, StreamOptions);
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
  /// and there are no dependencies, which must be complete or in this timeline. Returns null
  /// unless the event is wanted.
  template <typename Work>
  EventPtr issueDirectly(QueueState &queue, std::vector<EventPtr> &&dependencies, bool wantsEvent,
                         const Work &work) {
    const std::lock_guard lock(mutex);
    advance(queue);
    if (!dependencies.empty())
      keepWaitList(std::move(dependencies));
    work();
    return wantsEvent ? last : nullptr;
  }
  /// The event's dependencies must be resolved, and complete if the device cannot wait for them.
  /// Work that is the user's code may call the runtime, and so runs without the lock.
  void issue(const EventPtr &, const std::function<void()> &work, bool isUsersCode = false);
  /// Holds later commands back until all that is now in the other timeline is complete.
  void follow(Timeline &);

  /// The position of the last command.
  uint64_t end() const { return issued; }
  /// For a resolved event.
  bool endsWith(const Event &event) const {
    return event.timeline == this && event.position == issued;
  }
  bool isKnownIdle() const { return hasReached(issued); }
  bool hasReached(uint64_t position) const { return position <= reached; }
  void wait(Event &);
  void poll(Event &);
  /// For a resolved event. May be null if it is complete.
  std::shared_ptr<Marker> markerOf(Event &);
  std::vector<EventPtr> waitListOf(const Event &);
  void noteWeakReference(Event &);
  void finish();
  bool isIdle();

  // Only for use in `work`.
  void *scratch(size_t size) override;
  uint32_t *counters(size_t count) override;
  const void *constants(std::span<const std::byte>) override;

  /// Like the device, it changes only while no queue has the timeline and all its events are
  /// complete.
  std::shared_ptr<Stream> stream;

private:
  struct Block {
    void *address = nullptr;
    size_t size = 0;
  };

  enum class Use { Closed, Spare, Queue, Downloads, Adopted };

  explicit Timeline(bool survivesFork);
  static Timeline &open(DeviceState &, std::unique_ptr<Stream>, Use, StreamOptions);
  static std::vector<Timeline *> allUsable();
  void finishQuietly() noexcept;
  /// Whether it is idle or has failed.
  bool hasStopped() noexcept;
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
  StreamOptions options;

  std::mutex mutex;
  EventPtr last;
  /// The positions of the last event, and of the last that the host has waited for.
  std::atomic<uint64_t> issued = 0, reached = 0;
  /// The events that have a wait list, in order. Clearing those from the front keeps a chain of
  /// dependencies from growing without bound.
  std::deque<EventPtr> withWaitLists;
  Block scratchBlock, counterBlock, constantBlock;
  std::vector<std::byte> heldConstants;
};

} // namespace dpcxx::runtime
