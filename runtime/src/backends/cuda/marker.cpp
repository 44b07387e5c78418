#include "runtime/src/backends/cuda/marker.hpp"

#include <algorithm>
#include <chrono>

namespace dpcxx::runtime::cuda {

static uint64_t hostNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Clock::renewAnchor() {
  const Context::Scope scope(context);
  if (!idleStream)
    check(driver.createStream(&idleStream, StreamNonBlocking, 0), "create a stream");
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

bool CudaMarker::isReached() {
  const Context::Scope scope(event.context);
  const Status status = driver.queryEvent(event.handle);
  if (status == Status::NotReady)
    return false;
  check(status, "finish a command");
  return true;
}

uint64_t CudaMarker::nanoseconds() {
  if (!anchor)
    throw sycl::exception(sycl::errc::runtime, "the command was not timed");
  return anchor->deviceTime + event.nanosecondsSince(anchor->event);
}

} // namespace dpcxx::runtime::cuda
