#include "runtime/src/backends/opencl/unified_memory.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cassert>
#include <memory>

namespace dpcxx::runtime::opencl {

UnifiedMemory::User::User(UnifiedMemory &memory, cl_command_queue queue)
    : memory(memory), queue(queue) {
  const std::lock_guard lock(memory.mutex);
  memory.users.insert(this);
}

UnifiedMemory::User::~User() {
  const std::lock_guard lock(memory.mutex);
  memory.users.erase(this);
}

UnifiedMemory::UnifiedMemory(cl_platform_id platform, cl_context context) : context(context) {
  const auto find = [&]<typename Function>(Function &function, const char *name,
                                           bool isNeeded = true) {
    function =
        reinterpret_cast<Function>(api.clGetExtensionFunctionAddressForPlatform(platform, name));
    if (!function && isNeeded)
      fail(sycl::errc::runtime, std::string("the OpenCL driver lacks ") + name);
  };
  find(allocateHost, "clHostMemAllocINTEL");
  find(allocateDevice, "clDeviceMemAllocINTEL");
  find(allocateShared, "clSharedMemAllocINTEL");
  find(release, "clMemFreeINTEL");
  find(describe, "clGetMemAllocInfoINTEL");
  find(copy, "clEnqueueMemcpyINTEL");
  find(fill, "clEnqueueMemFillINTEL");
  find(migrate, "clEnqueueMigrateMemINTEL", false);
  find(passPointer, "clSetKernelArgMemPointerINTEL", false);
}

void *UnifiedMemory::allocateBase(cl_device_id device, MemoryKind kind, size_t size) const {
  cl_int status = CL_SUCCESS;
  void *base = kind == MemoryKind::Host ? allocateHost(context, nullptr, size, 0, &status)
               : kind == MemoryKind::Device
                   ? allocateDevice(context, device, nullptr, size, 0, &status)
                   : allocateShared(context, device, nullptr, size, 0, &status);
  return status == CL_SUCCESS ? base : nullptr;
}

void *UnifiedMemory::allocate(cl_device_id device, MemoryKind kind, size_t size, size_t alignment) {
  // Drivers align to their largest type, and may refuse to do more.
  constexpr size_t DriverAlignment = 128;
  const size_t slack = alignment > DriverAlignment ? alignment : 0;
  size_t total = 0;
  if (__builtin_add_overflow(size, slack, &total))
    return nullptr;
  releaseFinished();
  void *base = allocateBase(device, kind, total);
  if (!base && releaseDeferred(true))
    base = allocateBase(device, kind, total);
  if (!base)
    return nullptr;
  void *aligned = base;
  if (slack != 0)
    std::align(alignment, size, aligned, total);
  const std::lock_guard lock(mutex);
  allocations[aligned] = {base, ++allocationCount};
  return aligned;
}

void UnifiedMemory::free(void *address, const std::function<bool(cl_command_queue)> &isAwaited) {
  Deferred block;
  std::vector<OwnedQueue> queues;
  {
    const std::lock_guard lock(mutex);
    const auto entry = allocations.extract(address);
    assert(entry && "the runtime frees only what it allocated");
    block.base = entry.mapped().base;
    for (const User *user : users)
      if (user->newestKnown >= entry.mapped().number &&
          api.clRetainCommandQueue(user->queue) == CL_SUCCESS)
        queues.emplace_back(user->queue);
  }
  for (cl_command_queue queue : queues) {
    cl_event marker = nullptr;
    if (isAwaited && !isAwaited(queue) &&
        api.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker) == CL_SUCCESS) {
      block.markers.emplace_back(marker);
      api.clFlush(queue);
    } else {
      api.clFinish(queue);
    }
  }
  {
    const std::lock_guard lock(mutex);
    deferred.push_back(std::move(block));
  }
  releaseFinished();
}

bool UnifiedMemory::releaseDeferred(bool waits) {
  const auto hasEnded = [&](cl_event marker) {
    if (waits)
      api.clWaitForEvents(1, &marker);
    return query<cl_int>(api.clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) <=
           CL_COMPLETE;
  };
  std::unique_lock lock(mutex);
  std::list<Deferred> taken = std::exchange(deferred, {});
  lock.unlock();
  const size_t released = taken.remove_if([&](const Deferred &block) {
    const bool isUnused = std::ranges::all_of(block.markers, hasEnded);
    if (isUnused)
      release(context, block.base);
    return isUnused;
  });
  if (!taken.empty()) {
    lock.lock();
    deferred.splice(deferred.begin(), taken);
  }
  return released != 0;
}

bool UnifiedMemory::owns(const void *address) const {
  return query<cl_unified_shared_memory_type_intel>(
             describe, context, address, CL_MEM_ALLOC_TYPE_INTEL) > CL_MEM_TYPE_UNKNOWN_INTEL;
}

} // namespace dpcxx::runtime::opencl
