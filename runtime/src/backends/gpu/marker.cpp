#include "runtime/src/backends/gpu/marker.hpp"

#include <algorithm>
#include <chrono>

namespace dpcxx::runtime::gpu {

static uint64_t hostNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Clock::renewAnchor() {
  const Context::Scope scope(context);
  const Driver &driver = context.driver;
  if (!idleStream)
    driver.check(driver.createStream(&idleStream, StreamNonBlocking, driver.clockPriority),
                 "create a stream");
  auto next = std::make_shared<Anchor>(context, idleStream);
  next->event.wait();
  next->hostTime = hostNanoseconds();
  next->deviceTime =
      latest ? latest->deviceTime + next->event.nanosecondsSince(latest->event) : next->hostTime;
  latest = std::move(next);
}

uint64_t Clock::now() {
  // Within this span the two clocks drift apart by less than a launch takes.
  constexpr uint64_t AnchorLifetime = 100'000'000;
  const std::lock_guard lock(mutex);
  if (!latest || hostNanoseconds() - latest->hostTime > AnchorLifetime)
    renewAnchor();
  lastReading = std::max(lastReading, latest->deviceTime + hostNanoseconds() - latest->hostTime);
  return lastReading;
}

std::shared_ptr<const Clock::Anchor> Clock::anchor() {
  const std::lock_guard lock(mutex);
  if (!latest)
    renewAnchor();
  return latest;
}

bool GpuMarker::isReached() {
  const Context::Scope scope(event.context);
  const Driver &driver = event.context.driver;
  const Status status = driver.queryEvent(event.handle);
  if (status == Status::NotReady)
    return false;
  driver.check(status, "finish a command");
  return true;
}

uint64_t GpuMarker::nanoseconds() {
  if (!anchor)
    throw sycl::exception(sycl::errc::runtime, "the command was not timed");
  return anchor->deviceTime + event.nanosecondsSince(anchor->event);
}

} // namespace dpcxx::runtime::gpu
