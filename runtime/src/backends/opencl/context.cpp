#include "runtime/src/backends/opencl/context.hpp"

#include <cassert>
#include <map>

namespace dpcxx::runtime::opencl {
namespace {

struct Adopted {
  std::mutex mutex;
  std::map<cl_context, std::weak_ptr<Context>> byHandle;
} &adopted = *new Adopted;

} // namespace

std::shared_ptr<Context> Context::adopt(cl_platform_id platform, cl_context handle) {
  const std::lock_guard lock(adopted.mutex);
  std::erase_if(adopted.byHandle, [](const auto &each) { return each.second.expired(); });
  std::weak_ptr<Context> &known = adopted.byHandle[handle];
  if (auto context = known.lock())
    return context;
  auto context = std::make_shared<Context>(platform);
  check(api.clRetainContext(handle), "share a context");
  context->native = OwnedContext(handle);
  known = context;
  return context;
}

void Context::add(cl_device_id device) {
  assert(!native);
  devices.push_back(device);
}

void Context::open() {
  std::call_once(opened, [&] {
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    cl_int status = CL_SUCCESS;
    if (!native)
      native = OwnedContext(api.clCreateContext(properties, devices.size(), devices.data(), nullptr,
                                                nullptr, &status));
    check(status, devices.size() > 1 ? "create one context for the devices of a platform "
                                       "(ONEAPI_DEVICE_SELECTOR can leave some out)"
                                     : "create a context");
    allocations.emplace(platform, native);
  });
}

cl_context Context::handle() {
  open();
  return native;
}

UnifiedMemory &Context::memory() {
  open();
  return *allocations;
}

} // namespace dpcxx::runtime::opencl
