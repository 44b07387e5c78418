// Events, and the clock that gives them absolute times.
#pragma once

#include "runtime/src/backends/cuda/context.hpp"

#include <cstdint>
#include <memory>
#include <mutex>

namespace dpcxx::runtime::cuda {

/// An event in a stream. The context must be current to construct one.
class Event {
public:
  Event(Context &context, CUstream_st *stream, bool timed)
      : context(context), handle(context.record(stream, timed)), timed(timed) {}
  ~Event() { context.recycle(handle, timed); }
  Event(const Event &) = delete;
  Event &operator=(const Event &) = delete;

  void wait() const;
  int64_t nanosecondsSince(const Event &earlier) const;

  Context &context;
  CUevent_st *const handle;
  const bool timed;
};

/// CUDA gives only the time between two events, as a `float`. To stay precise, each time is
/// measured from a recent anchor: an event whose time is known.
class Clock {
public:
  struct Anchor {
    Anchor(Context &context, CUstream_st *stream) : event(context, stream, true) {}
    Event event;
    uint64_t deviceTime = 0;
    /// Read just after the event was reached, so that `now` is never ahead of the device.
    uint64_t hostTime = 0;
  };

  explicit Clock(Context &context) : context(context) {}

  uint64_t now();
  /// Renews nothing once there is an anchor: the delay would count towards a timed command.
  std::shared_ptr<const Anchor> anchor();

private:
  void renewAnchor();

  Context &context;
  std::mutex mutex;
  CUstream_st *idleStream = nullptr;
  std::shared_ptr<const Anchor> latest;
  uint64_t lastReading = 0;
};

class CudaMarker final : public Marker {
public:
  /// `anchor` is null for an untimed marker.
  CudaMarker(Context &context, CUstream_st *stream, std::shared_ptr<const Clock::Anchor> anchor)
      : event(context, stream, anchor != nullptr), anchor(std::move(anchor)) {}

  void wait() override { event.wait(); }
  bool isReached() override;
  uint64_t nanoseconds() override;
  void *nativeHandle() override { return event.handle; }

private:
  Event event;
  std::shared_ptr<const Clock::Anchor> anchor;
};

} // namespace dpcxx::runtime::cuda
