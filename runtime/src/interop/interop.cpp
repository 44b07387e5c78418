#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <sycl/interop.hpp>
#include <sycl/queue.hpp>

#include <algorithm>

using namespace dpcxx::runtime;

namespace sycl::detail {
namespace {

/// The caller is about to use the native interface on this thread.
Device &nativeDevice(backend wanted, DeviceState &state) {
  requireBackend(wanted, state.platform.backend.id);
  state.throwIfLost();
  state.native.bindToThread();
  return state.native;
}

void *retained(Device &owner, NativeObject kind, void *handle) {
  owner.retainNative(kind, handle);
  return handle;
}

} // namespace

void *native_handle(backend wanted, const platform &object) {
  requireBackend(wanted, object.get_backend());
  return state_of(object).native.nativeHandle;
}

void *native_handle(backend wanted, const device &object) {
  return nativeDevice(wanted, state_of(object)).nativeHandle();
}

void *native_handle(backend wanted, const context &object) {
  Device &owner = nativeDevice(wanted, *state_of(object).devices.front());
  return retained(owner, NativeObject::Context, owner.nativeContext());
}

void *native_handle(backend wanted, const queue &object) {
  Device &owner = nativeDevice(wanted, stateOf(object).device);
  // Libraries ask the queue that they submitted to, but a graph may run the command on another.
  const Timeline *current = timelineOfNativeCommand();
  const bool isInCommand = current && current->device == &stateOf(object).device;
  return retained(owner, NativeObject::Stream,
                  isInCommand ? current->stream->nativeHandle() : nativeStream(object));
}

void *native_handle(backend wanted, const kernel &object) {
  Device &owner = nativeDevice(wanted, *state_of(object).bundle->devices.front());
  return retained(owner, NativeObject::Kernel,
                  prepareOnAnyDevice(state_of(object))->kernel.nativeHandle());
}

list<_cl_program *> opencl_handles(const bundle_base &object) {
  const BundleState &bundle = state_of(object);
  requireBackend(backend::opencl, object.get_backend());
  std::vector<_cl_program *> programs;
  const auto add = [&](Device &owner, void *program) {
    if (std::ranges::count(programs, program) == 0)
      programs.push_back(
          static_cast<_cl_program *>(retained(owner, NativeObject::Program, program)));
  };
  for (const auto &program : bundle.foreignPrograms)
    add(bundle.devices.front()->native, program.get());
  for (const kernel_id &id : object.get_kernel_ids())
    for (DeviceState *each : bundle.devices)
      if (bundle.holds(state_of(id), each))
        add(each->native, prepareKernel(state_of(id), *each, &bundle.values)->nativeProgram);
  return programs;
}

void require_backend(backend wanted, backend actual) { requireBackend(wanted, actual); }

platform platform_of_native(backend id, void *handle) {
  for (const platform &each : platform::get_platforms())
    if (each.get_backend() == id && native_handle(id, each) == handle)
      return each;
  fail(errc::invalid, "the native handle is not that of an available platform");
}

device device_of_native(backend id, void *handle) {
  for (const device &each : device::get_devices())
    if (each.get_backend() == id && native_handle(id, each) == handle)
      return each;
  fail(errc::invalid, "the native handle is not that of an available device");
}

} // namespace sycl::detail
