// Markers, and the clock that gives them absolute times.
#pragma once

#include "runtime/src/backends/gpu/allocator.hpp"

#include <cstdint>
#include <memory>
#include <mutex>

namespace dpcxx::runtime::gpu {

/// The driver gives only the time between two events, as a `float`. To stay precise, each time is
/// measured from a recent anchor: an event whose time is known.
class Clock {
public:
  struct Anchor {
    Anchor(Context &context, opaque::Stream *stream) : event(context, stream, true) {}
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
  opaque::Stream *idleStream = nullptr;
  std::shared_ptr<const Anchor> latest;
  uint64_t lastReading = 0;
};

class GpuMarker final : public Marker {
public:
  /// `anchor` is null for an untimed marker.
  GpuMarker(Context &context, Allocator &allocator, opaque::Stream *stream,
            std::shared_ptr<const Clock::Anchor> anchor)
      : allocator(allocator), event(context, stream, anchor != nullptr), anchor(std::move(anchor)) {
  }

  void wait() override {
    event.context.driver.beforeWaiting();
    event.wait();
    allocator.trim();
  }
  bool isReached() override;
  uint64_t nanoseconds() override;
  void *nativeHandle() override { return event.handle; }

private:
  Allocator &allocator;
  Event event;
  std::shared_ptr<const Clock::Anchor> anchor;
};

} // namespace dpcxx::runtime::gpu
