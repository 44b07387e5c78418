#pragma once

#include "runtime/src/backends/cuda/driver_api.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace dpcxx::runtime::cuda {

/// A device's primary context, which CUDA libraries in the same process share. It is made on first
/// use, since that takes a large part of a second, and is never released.
class Context {
public:
  explicit Context(int device) : device(device) {}

  /// Makes the context current. Afterwards the thread has what it had before, even if nothing.
  class Scope {
  public:
    explicit Scope(Context &context) {
      CUctx_st *const wanted = context.handle();
      driver.getCurrentContext(&previous);
      hasSwitched = previous != wanted;
      if (hasSwitched)
        driver.setCurrentContext(wanted);
    }
    ~Scope() {
      if (hasSwitched)
        driver.setCurrentContext(previous);
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

  private:
    CUctx_st *previous = nullptr;
    bool hasSwitched;
  };

  CUctx_st *handle() {
    if (CUctx_st *const known = primary.load(std::memory_order_acquire))
      return known;
    return retain();
  }

  /// Records an event, which goes back to `recycle`. The context must be current.
  CUevent_st *record(CUstream_st *, bool timed);
  void recycle(CUevent_st *, bool timed);

  const int device;

private:
  CUctx_st *retain();

  std::atomic<CUctx_st *> primary = nullptr;
  std::mutex mutex;
  /// Untimed, then timed.
  std::vector<CUevent_st *> spareEvents[2];
};

/// An event in a stream. The context must be current to construct one.
class Event {
public:
  Event(Context &context, CUstream_st *stream, bool timed)
      : context(context), handle(context.record(stream, timed)), timed(timed) {}
  ~Event() { context.recycle(handle, timed); }
  Event(const Event &) = delete;
  Event &operator=(const Event &) = delete;

  void wait() const;
  /// False after a fault, when nothing runs any more.
  bool isPending() const;
  int64_t nanosecondsSince(const Event &earlier) const;

  Context &context;
  CUevent_st *const handle;
  const bool timed;
};

} // namespace dpcxx::runtime::cuda
