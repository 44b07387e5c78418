#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/scheduler/timeline.hpp"

namespace sycl {

detail::host_function::~host_function() = default;

backend interop_handle::get_backend() const noexcept {
  return m_access->timeline.device->platform.backend.id;
}

void *interop_handle::native_memory(backend wanted, const detail::accessor_handle &accessor) const {
  auto &device = m_access->timelineOf(wanted).device->native;
  return m_access->viewOf(
      accessor, [&](void *address, size_t size) { return device.nativeMemory(address, size); });
}

void *interop_handle::native_queue(backend wanted) const {
  void *const stream = m_access->timelineOf(wanted).stream->nativeHandle();
  m_access->usesStream = true;
  return stream;
}

void *interop_handle::native_device(backend wanted) const {
  return m_access->timelineOf(wanted).device->native.nativeHandle();
}

void *interop_handle::native_context(backend wanted) const {
  return m_access->timelineOf(wanted).device->native.nativeContext();
}

} // namespace sycl
