#pragma once

#include "runtime/src/scheduler/event.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>

namespace dpcxx::runtime {

/// A device's stream and the last event in it. An event gets a marker only if something still
/// refers to it when the next command comes. Timelines are never destroyed: the next queue reuses
/// one.
class Timeline {
public:
  static Timeline &acquire(DeviceState &, bool timed);
  /// A timeline over a native stream of the user's. Only those who ask for that stream reuse it.
  static Timeline &adopt(DeviceState &, void *nativeStream,
                         const std::function<std::unique_ptr<Stream>()> &wrap);
  /// The timeline on which data leaves a device, so that it need not wait for a queue's later work.
  static Timeline &forDownloads(DeviceState &);
  /// Ignores errors, since drivers may have shut down.
  static void finishAll() noexcept;
  void release() noexcept;

  /// Calls `work`, which enqueues in the stream. Allocates nothing if the last event was dropped.
  template <typename Work> EventPtr issueDirectly(QueueState &queue, const Work &work) {
    const std::lock_guard lock(mutex);
    advance(queue);
    work();
    return last;
  }
  /// The event's dependencies must be resolved, and those of other devices complete.
  void issue(const EventPtr &, const std::function<void()> &work);

  void wait(Event &);
  void poll(Event &);
  /// For a resolved event. May be null if it is complete.
  std::shared_ptr<Marker> markerOf(Event &);
  void finish();
  bool isIdle();

  // Only for use in `work`. The memory is valid until the next command.
  void *scratch(size_t size);
  /// Zeroed; a kernel must leave them so.
  uint32_t *counters(size_t count);

  DeviceState &device;
  const std::unique_ptr<Stream> stream;

private:
  struct Block {
    void *address = nullptr;
    size_t size = 0;
  };

  enum class Kind { Plain, Timed, Adopted };

  Timeline(DeviceState &, std::unique_ptr<Stream>, Kind);
  void advance(QueueState &);
  void markLastIfWanted();
  EventPtr lastEvent();
  /// True if the block is new.
  bool reserve(Block &, size_t size);

  const Kind kind;
  /// Guarded by the list of timelines.
  bool isTaken = true, isForDownloads = false;
  std::mutex mutex;
  EventPtr last;
  Block scratchBlock, counterBlock;
};

} // namespace dpcxx::runtime
