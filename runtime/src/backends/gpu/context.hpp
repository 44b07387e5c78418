#pragma once

#include "runtime/src/backends/gpu/pinned_memory.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace dpcxx::runtime::gpu {

/// A device's primary context, which libraries in the same process share. It is made on first
/// use, since that takes a large part of a second, and is never released.
class Context {
public:
  Context(const Driver &driver, std::shared_ptr<PinnedMemory> pinned, int device)
      : driver(driver), pinned(std::move(pinned)), device(device) {}

  /// Makes the context current. Afterwards the thread has what it had before, even if nothing.
  class Scope {
  public:
    explicit Scope(Context &context) : driver(context.driver) {
      opaque::Context *const wanted = context.handle();
      driver.getCurrentContext(&previous);
      if (depth++ == 0 && previous && !driver.isShared)
        driver.isShared = true;
      hasSwitched = previous != wanted;
      if (hasSwitched)
        driver.setCurrentContext(wanted);
    }
    ~Scope() {
      --depth;
      if (hasSwitched)
        driver.setCurrentContext(previous);
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

  private:
    static inline thread_local unsigned depth = 0;
    const Driver &driver;
    opaque::Context *previous = nullptr;
    bool hasSwitched;
  };

  opaque::Context *handle() {
    if (opaque::Context *const known = primary.load(std::memory_order_acquire))
      return known;
    return retain();
  }

  /// Records an event, which goes back to `recycle`. The context must be current.
  opaque::Event *record(opaque::Stream *, bool timed);
  void recycle(opaque::Event *, bool timed);

  const Driver &driver;
  /// Shared by all devices of the driver.
  const std::shared_ptr<PinnedMemory> pinned;
  const int device;

private:
  opaque::Context *retain();

  std::atomic<opaque::Context *> primary = nullptr;
  std::mutex mutex;
  /// Untimed, then timed.
  std::vector<opaque::Event *> spareEvents[2];
};

/// An event in a stream. The context must be current to construct one.
class Event {
public:
  Event(Context &context, opaque::Stream *stream, bool timed)
      : context(context), handle(context.record(stream, timed)), timed(timed) {}
  ~Event() { context.recycle(handle, timed); }
  Event(const Event &) = delete;
  Event &operator=(const Event &) = delete;

  void wait() const;
  /// False after a fault, when nothing runs any more.
  bool isPending() const;
  int64_t nanosecondsSince(const Event &earlier) const;

  Context &context;
  opaque::Event *const handle;
  const bool timed;
};

} // namespace dpcxx::runtime::gpu
