#include "runtime/src/backends/gpu/context.hpp"

#include <cmath>

namespace dpcxx::runtime::gpu {

opaque::Context *Context::retain() {
  // Threads that race here all get the same context.
  opaque::Context *context = nullptr;
  driver.check(driver.retainPrimaryContext(&context, device), "open the device");
  primary.store(context, std::memory_order_release);
  return context;
}

opaque::Event *Context::record(opaque::Stream *stream, bool timed) {
  opaque::Event *event = nullptr;
  {
    const std::lock_guard lock(mutex);
    if (!spareEvents[timed].empty()) {
      event = spareEvents[timed].back();
      spareEvents[timed].pop_back();
    }
  }
  if (!event)
    driver.check(driver.createEvent(&event, timed ? 0 : EventDisableTiming), "create an event");
  if (const Status status = driver.recordEvent(event, stream); !succeeded(status)) {
    driver.destroyEvent(event);
    driver.fail(status, "record an event");
  }
  return event;
}

void Context::recycle(opaque::Event *event, bool timed) {
  constexpr size_t MaxSpareEvents = 1024;
  const std::lock_guard lock(mutex);
  if (spareEvents[timed].size() < MaxSpareEvents)
    return spareEvents[timed].push_back(event);
  const Scope scope(*this);
  driver.destroyEvent(event);
}

void Event::wait() const {
  const Context::Scope scope(context);
  context.driver.check(context.driver.waitForEvent(handle), "finish a command");
}

bool Event::isPending() const {
  const Context::Scope scope(context);
  return context.driver.queryEvent(handle) == Status::NotReady;
}

int64_t Event::nanosecondsSince(const Event &earlier) const {
  const Context::Scope scope(context);
  float milliseconds = 0;
  context.driver.check(context.driver.getElapsedTime(&milliseconds, earlier.handle, handle),
                       "read an event's time");
  return std::llround(milliseconds * 1e6);
}

} // namespace dpcxx::runtime::gpu
