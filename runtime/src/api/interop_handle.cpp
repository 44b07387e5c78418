#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/timeline.hpp"

namespace sycl {

detail::host_function::~host_function() = default;

backend interop_handle::get_backend() const noexcept {
  return m_access->timeline.device->platform.backend.id;
}

void *interop_handle::native_memory(backend wanted, const detail::accessor_handle &accessor) const {
  auto &device = m_access->timelineOf(wanted).device->native;
  const auto index = m_access->bindings.find(accessor);
  if (!index)
    dpcxx::runtime::fail(errc::invalid, "the accessor is not one of the host task's command group");
  const auto &buffer = m_access->bindings.requirements[*index];
  std::shared_ptr<void> &native = m_access->nativeMemory[*index];
  if (!native)
    native = device.nativeMemory(buffer.address, buffer.end - buffer.begin);
  return native.get();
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
