// SYCL events for OpenCL's, and the other way round. No thread waits in either direction.
#include "runtime/src/interop/opencl/interop.hpp"
#include "runtime/src/scheduler/scheduler.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <sycl/detail/opencl_objects.hpp>
#include <sycl/interop.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

using namespace dpcxx::runtime;
using namespace dpcxx::runtime::opencl;

namespace {

using NativeEvents = std::vector<OwnedEvent>;

cl_event retained(cl_event event) {
  check(api.clRetainEvent(event), "share an event");
  return event;
}

/// Negative if the event has failed.
cl_int stateOf(cl_event event) {
  return query<cl_int>(api.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Holds the command back until the event has ended.
void startAfter(cl_event event, const SubmissionPtr &command) {
  {
    const std::lock_guard lock(graphMutex());
    ++command->blockers;
  }
  if (auto *queue = query<cl_command_queue>(api.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
    check(api.clFlush(queue), "flush an event's queue");
  // The command has work for the host, so `start` only passes it to a worker.
  const auto notify = [](cl_event, cl_int, void *data) {
    start(*std::unique_ptr<SubmissionPtr>(static_cast<SubmissionPtr *>(data)));
  };
  auto held = std::make_unique<SubmissionPtr>(command);
  check(api.clSetEventCallback(event, CL_COMPLETE, notify, held.get()), "watch an event");
  std::ignore = held.release();
}

/// A user event that ends as this object does: in failure, unless `status` was changed.
struct Signal {
  explicit Signal(cl_event event) : event(event) {}
  ~Signal() { api.clSetUserEventStatus(event, status); }

  const OwnedEvent event;
  cl_int status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
};

/// For a command that is in no native queue, or not yet.
cl_event userEventFor(const EventPtr &event) {
  cl_context context = nativeOf(*event->device).session().context;
  cl_int status = CL_SUCCESS;
  cl_event native = api.clCreateUserEvent(context, &status);
  check(status, "create a user event");
  const auto signal = std::make_shared<Signal>(native);
  if (event->isKnownComplete()) {
    signal->status = CL_COMPLETE;
    return retained(native);
  }
  const auto command =
      std::make_shared<Submission>(nullptr, [signal] { signal->status = CL_COMPLETE; });
  {
    const std::lock_guard lock(graphMutex());
    command->dependOn(event);
    link(command);
  }
  start(command);
  return retained(native);
}

} // namespace

namespace sycl::detail {

event event_of_native(const cl_event *first, size_t count, const context &owner) {
  const std::span natives(first, count);
  requireBackend(backend::opencl, owner.get_backend());
  const auto events = std::make_shared<NativeEvents>();
  bool isComplete = true;
  for (cl_event each : natives) {
    checkHandle(each, owner);
    events->emplace_back(retained(each));
    isComplete &= stateOf(each) == CL_COMPLETE;
  }
  std::function<void()> reportFailure;
  if (!isComplete)
    reportFailure = [events] {
      for (cl_event each : *events)
        check(std::min(stateOf(each), CL_COMPLETE), "complete a command");
    };
  const auto command = std::make_shared<Submission>(nullptr, reportFailure);
  command->event->device = state_of(owner).devices.front();
  command->event->nativeEvents = events;
  for (cl_event each : natives)
    if (stateOf(each) > CL_COMPLETE)
      startAfter(each, command);
  start(command);
  return {from_state, command->event};
}

list<cl_event> opencl_handles(const event &object) {
  requireBackend(backend::opencl, object.get_backend());
  Event &state = state_of(object);
  std::vector<cl_event> natives;
  if (state.nativeEvents) {
    for (cl_event each : *std::static_pointer_cast<NativeEvents>(state.nativeEvents))
      natives.push_back(retained(each));
  } else if (state.device && !(state.device->original && state.device->lease.expired())) {
    const auto marker =
        state.timeline && state.isResolved() ? state.timeline->markerOf(state) : nullptr;
    natives.push_back(marker ? retained(static_cast<cl_event>(marker->nativeHandle()))
                             : userEventFor(shared_state(object)));
  }
  return natives;
}

} // namespace sycl::detail
