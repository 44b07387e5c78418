// Contexts and queues that are made from OpenCL's.
#include "runtime/src/interop/opencl/interop.hpp"

#include "runtime/src/backends/opencl/stream.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/interop/adopted_device.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <sycl/backend/opencl.hpp>

#include <algorithm>
#include <utility>

using namespace dpcxx::runtime;
using namespace dpcxx::runtime::opencl;

namespace dpcxx::runtime::opencl {

void checkHandle(const void *handle, const sycl::context &owner) {
  requireBackend(sycl::backend::opencl, owner.get_backend());
  if (!handle)
    fail(sycl::errc::invalid, "the OpenCL handle is null");
}

std::vector<DeviceState *> devicesIn(cl_context context, const sycl::context &owner) {
  std::vector<DeviceState *> devices = state_of(owner).devices;
  std::erase_if(devices,
                [&](DeviceState *each) { return each->native.nativeContext() != context; });
  if (devices.empty())
    fail(sycl::errc::invalid, "the OpenCL object belongs to another context");
  return devices;
}

std::vector<cl_device_id> idsOf(const std::vector<DeviceState *> &devices) {
  std::vector<cl_device_id> ids(devices.size());
  std::ranges::transform(devices, ids.begin(), [](auto *each) { return nativeOf(*each).id; });
  return ids;
}

static void addDevice(ContextState &owner, DeviceState &original, cl_context context) {
  if (original.native.nativeContext() == context)
    return owner.devices.push_back(&original);
  const std::shared_ptr<DeviceState> lease = adoptDevice(original, context, [&] {
    return std::make_unique<OpenClDevice>(nativeOf(original), context);
  });
  owner.devices.push_back(lease.get());
  owner.leases.push_back(lease);
}

} // namespace dpcxx::runtime::opencl

namespace sycl {

context detail::context_of_native(cl_context native, const handler_ref &onError) {
  if (!native)
    fail(errc::invalid, "the OpenCL handle is null");
  const auto state =
      std::make_shared<ContextState>(ContextState{.asyncHandler = ownCopyOf(onError)});
  for (cl_device_id id :
       query<std::vector<cl_device_id>>(api.clGetContextInfo, native, CL_CONTEXT_DEVICES))
    addDevice(*state, state_of(make_device<backend::opencl>(id)), native);
  if (state->devices.empty())
    fail(errc::invalid, "the handle is not that of an OpenCL context");
  return toSycl(state);
}

static property_list propertiesLike(cl_command_queue native) {
  const cl_command_queue_properties flags = propertiesOf(native);
  const bool isInOrder = !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const property::queue::in_order inOrder;
  const property::queue::enable_profiling profiling;
  if (flags & CL_QUEUE_PROFILING_ENABLE)
    return isInOrder ? property_list(inOrder, profiling) : property_list(profiling);
  return isInOrder ? property_list(inOrder) : property_list();
}

queue detail::queue_of_native(cl_command_queue native, const context &owner,
                              const handler_ref &onError) {
  checkHandle(native, owner);
  const auto get = api.clGetCommandQueueInfo;
  for (DeviceState *device : devicesIn(query<cl_context>(get, native, CL_QUEUE_CONTEXT), owner)) {
    if (nativeOf(*device).id != query<cl_device_id>(get, native, CL_QUEUE_DEVICE))
      continue;
    Timeline &timeline = Timeline::adopt(*device, adoptStream(nativeOf(*device), native));
    return {from_state, std::make_shared<QueueOwner>(std::make_shared<QueueState>(
                            shared_state(owner), *device, ownCopyOf(onError),
                            propertiesLike(native), &timeline))};
  }
  fail(errc::invalid, "the OpenCL queue's device is not in the context");
}

} // namespace sycl
