#include "runtime/src/commands/host_task.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/timeline.hpp"

namespace dpcxx::runtime {

void HostTask::issue(Timeline &queueTimeline, const Bindings &accessors) {
  timeline = &queueTimeline;
  bindings = &accessors;
  if (wantsDeviceMemory())
    timeline->device->native.bindToThread();
  function->run(sycl::interop_handle(*this));
  for (const auto &[index, memory] : nativeMemory)
    if (memory && accessors.requirements[index].writes)
      timeline->stream->collect(memory.get());
  if (usesStream || !nativeMemory.empty())
    timeline->stream->finish();
  nativeMemory.clear();
}

Timeline &HostTask::timelineOf(sycl::backend backend) const {
  if (backend != timeline->device->platform.backend.id)
    fail(sycl::errc::backend_mismatch, "the host task's queue belongs to another back end");
  return *timeline;
}

} // namespace dpcxx::runtime
