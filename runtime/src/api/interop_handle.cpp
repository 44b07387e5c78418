#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/timeline.hpp"

namespace sycl {

detail::host_function::~host_function() = default;

backend interop_handle::get_backend() const noexcept {
  return m_task->timeline->device->platform.backend.id;
}

void *interop_handle::native_memory(backend wanted, const detail::accessor_handle &accessor) const {
  auto &device = m_task->timelineOf(wanted).device->native;
  const auto index = m_task->bindings->find(accessor);
  if (!index)
    dpcxx::runtime::fail(errc::invalid, "the accessor is not one of the host task's command group");
  const auto &buffer = m_task->bindings->requirements[*index];
  std::shared_ptr<void> &native = m_task->nativeMemory[*index];
  if (!native)
    native = device.nativeMemory(buffer.address, buffer.end - buffer.begin);
  return native.get();
}

void *interop_handle::native_queue(backend wanted) const {
  void *const stream = m_task->timelineOf(wanted).stream->nativeHandle();
  m_task->usesStream = true;
  return stream;
}

void *interop_handle::native_device(backend wanted) const {
  return m_task->timelineOf(wanted).device->native.nativeHandle();
}

void *interop_handle::native_context(backend wanted) const {
  return m_task->timelineOf(wanted).device->native.nativeContext();
}

} // namespace sycl
