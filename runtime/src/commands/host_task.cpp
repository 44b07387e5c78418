#include "runtime/src/commands/host_task.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <utility>

namespace dpcxx::runtime {

void NativeAccess::call(sycl::detail::host_function &function) {
  const auto run = [&] { function.run(sycl::interop_handle(*this)); };
  if (function.takes_interop_handle())
    timeline.device->native.runBound(run);
  else
    run();
  for (const auto &[index, memory] : nativeMemory)
    if (memory && bindings.requirements[index].writes)
      timeline.stream->collect(memory.get());
}

Timeline &NativeAccess::timelineOf(sycl::backend backend) const {
  if (backend != timeline.device->platform.backend.id)
    fail(sycl::errc::backend_mismatch, "the host task's queue belongs to another back end");
  return timeline;
}

void *
NativeAccess::viewOf(const sycl::detail::accessor_handle &accessor,
                     const std::function<std::shared_ptr<void>(void *address, size_t size)> &make) {
  const auto index = bindings.find(accessor);
  if (!index)
    fail(sycl::errc::invalid, "the accessor is not one of the host task's command group");
  const auto &buffer = bindings.requirements[*index];
  std::shared_ptr<void> &native = nativeMemory[*index];
  if (!native)
    native = make(buffer.address, buffer.end - buffer.begin);
  return native.get();
}

void HostTask::issue(Timeline &timeline, const Bindings &bindings) const {
  NativeAccess access = {timeline, bindings};
  access.call(*function);
  if (access.usesStream || !access.nativeMemory.empty())
    timeline.stream->finish();
}

static thread_local Timeline *nativeTimeline = nullptr;

Timeline *timelineOfNativeCommand() { return nativeTimeline; }

void NativeCommand::issue(Timeline &timeline, const Bindings &bindings) const {
  struct Scope {
    Timeline *outer;
    ~Scope() { nativeTimeline = outer; }
  } const scope = {std::exchange(nativeTimeline, &timeline)};
  NativeAccess{timeline, bindings}.call(*function);
  timeline.stream->noteNativeWork();
}

} // namespace dpcxx::runtime
