#include "runtime/src/scheduler/queue_state.hpp"

#include "runtime/src/scheduler/timeline.hpp"

#include <cstdio>
#include <utility>

namespace dpcxx::runtime {

static StreamOptions streamOptionsOf(const sycl::property_list &properties) {
  namespace hints = sycl::ext::oneapi::property::queue;
  return {properties.has_property<sycl::property::queue::enable_profiling>(),
          properties.has_property<hints::priority_high>()  ? Priority::High
          : properties.has_property<hints::priority_low>() ? Priority::Low
                                                           : Priority::Normal};
}

QueueState::QueueState(std::shared_ptr<ContextState> context, DeviceState &device,
                       AsyncHandler asyncHandler, const sycl::property_list &properties,
                       Timeline *timeline)
    : context(std::move(context)), device(device), properties(properties),
      isInOrder(properties.has_property<sycl::property::queue::in_order>()),
      isProfiled(properties.has_property<sycl::property::queue::enable_profiling>()),
      timelines(timeline ? *timeline : Timeline::acquire(device, streamOptionsOf(properties)),
                streamOptionsOf(properties), !isInOrder && !timeline),
      asyncHandler(std::move(asyncHandler)) {}

QueueState::~QueueState() { deliverLastErrors(); }

void QueueState::wait() {
  // A static object that waits as it dies has nobody to catch an error that is the parent's affair.
  if (device.isLost() && isExiting())
    return;
  std::unique_lock lock(graphMutex());
  const uint64_t end = nextTicket;
  const bool hasPending = !pending.empty();
  const std::exception_ptr failure = std::exchange(abandonment, nullptr);
  lock.unlock();
  if (hasPending) {
    device.throwIfLost();
    waitInGraph([&] { return pending.empty() || pending.begin()->first >= end; });
  }
  timelines.finish();
  yieldToExit();
  if (failure && !isExiting())
    std::rethrow_exception(failure);
}

bool QueueState::isEmpty() {
  {
    const std::lock_guard lock(graphMutex());
    for (const auto &[ticket, event] : pending)
      if (!event->isResolved())
        return false;
  }
  return timelines.isIdle();
}

Timeline &QueueState::chooseTimeline(std::vector<EventPtr> dependencies) {
  if (isGated)
    dependencies.push_back(gate);
  return timelines.choose(dependencies);
}

void QueueState::admit(Submission &command, Barrier barrier) {
  command.dependOn(gate);
  // What has left the graph is complete or in a timeline, which the barrier joins. What
  // precedes the previous such barrier is behind the gate.
  if (barrier == Barrier::AfterAll && !isInOrder)
    for (auto each = pending.lower_bound(std::exchange(lastFullBarrier, nextTicket));
         each != pending.end(); ++each)
      command.dependOn(each->second);
  command.joinsTimelines = barrier == Barrier::AfterAll;
  if (isInOrder || barrier != Barrier::None) {
    gate = command.event;
    isGated = true;
  }
  command.queue = shared_from_this();
  command.ticket = nextTicket++;
  pending.emplace_hint(pending.end(), command.ticket, command.event);
  command.event->queue = command.queue;
  command.event->device = &device;
}

void QueueState::noteResolved(const Event &event) {
  if (gate.get() != &event)
    return;
  timelines.noteBarrier();
  isGated = false;
}

std::shared_ptr<Recorder> QueueState::lockedRecorder() const {
  const std::lock_guard lock(graphMutex());
  return currentRecorder;
}

bool QueueState::replaceRecorder(const Recorder *expected, const std::shared_ptr<Recorder> &next) {
  std::shared_ptr<Recorder> previous;
  const std::lock_guard lock(graphMutex());
  if (currentRecorder.get() != expected)
    return false;
  previous = std::exchange(currentRecorder, next);
  isRecording = next != nullptr;
  return true;
}

void QueueState::noteRetired(const Submission &command) {
  pending.erase(command.ticket);
  if (command.event->failure)
    abandonment = command.event->failure;
}

void QueueState::report(std::exception_ptr error) {
  const std::lock_guard lock(graphMutex());
  errors.push_back(std::move(error));
}

void QueueState::deliverErrors() {
  std::unique_lock lock(graphMutex());
  std::vector<std::exception_ptr> delivered = std::exchange(errors, {});
  lock.unlock();
  if (delivered.empty())
    return;
  if (const auto &handler = asyncHandler ? asyncHandler : context->asyncHandler) {
    handler(sycl::exception_list(std::move(delivered)));
    return;
  }
  for (const std::exception_ptr &error : delivered)
    printError("a queue without an asynchronous handler", error);
  std::terminate();
}

void QueueState::deliverLastErrors() noexcept {
  try {
    deliverErrors();
  } catch (...) {
    printError("a queue's destructor", std::current_exception());
  }
}

void *nativeStream(const sycl::queue &queue) {
  TimelinePool &timelines = stateOf(queue).timelines;
  timelines.serialize();
  return timelines.first.stream->nativeHandle();
}

void printError(const char *where, const std::exception_ptr &error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception &known) {
    std::fprintf(stderr, "dpcxx: error in %s: %s\n", where, known.what());
  } catch (...) {
    std::fprintf(stderr, "dpcxx: error in %s: an exception of an unknown type\n", where);
  }
}

} // namespace dpcxx::runtime
