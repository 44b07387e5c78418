#include "runtime/src/backends/opencl/device.hpp"

#include "runtime/src/backends/opencl/program.hpp"
#include "runtime/src/backends/opencl/stream.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace dpcxx::runtime::opencl {

OpenClDevice::OpenClDevice(cl_platform_id platform, const std::string &platformName,
                           cl_device_id id)
    : id(id), isPocl(platformName == PoclName), platform(platform),
      described(readProperties(id, isPocl)) {}

OpenClDevice::OpenClDevice(const OpenClDevice &original, cl_context context)
    : id(original.id), isPocl(original.isPocl), platform(original.platform),
      described(original.described), state{.context = context} {
  check(api(id).clRetainContext(context), "share a context");
}

static UnifiedMemory findUnifiedMemory(cl_platform_id platform) {
  const auto find = [&]<typename Function>(Function &function, const char *name,
                                           bool isNeeded = true) {
    function = reinterpret_cast<Function>(
        api(platform).clGetExtensionFunctionAddressForPlatform(platform, name));
    if (!function && isNeeded)
      throw sycl::exception(sycl::errc::runtime, std::string("the OpenCL driver lacks ") + name);
  };
  UnifiedMemory memory{};
  find(memory.allocateHost, "clHostMemAllocINTEL");
  find(memory.allocateDevice, "clDeviceMemAllocINTEL");
  find(memory.allocateShared, "clSharedMemAllocINTEL");
  find(memory.free, "clMemBlockingFreeINTEL");
  find(memory.describe, "clGetMemAllocInfoINTEL");
  find(memory.copy, "clEnqueueMemcpyINTEL");
  find(memory.fill, "clEnqueueMemFillINTEL");
  find(memory.migrate, "clEnqueueMigrateMemINTEL", false);
  find(memory.passPointer, "clSetKernelArgMemPointerINTEL", false);
  return memory;
}

const Session &OpenClDevice::session() {
  std::call_once(opened, [&] {
    state.memory = findUnifiedMemory(platform);
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    cl_int status = CL_SUCCESS;
    if (!state.context)
      state.context = api(id).clCreateContext(properties, 1, &id, nullptr, nullptr, &status);
    check(status, "create a context");
    state.trapped = static_cast<uint32_t *>(
        state.memory.allocateHost(state.context, nullptr, sizeof(uint32_t), 0, &status));
    check(status, "allocate host memory");
    *state.trapped = 0;
  });
  return state;
}

void OpenClDevice::abortIfTrapped() {
  if (std::atomic_ref(*state.trapped).load(std::memory_order_relaxed) == 0)
    return;
  std::fflush(stdout);
  std::fprintf(stderr, "dpcxx: a kernel on '%s' failed an assertion or reached a trap\n",
               described.name.c_str());
  std::abort();
}

unsigned OpenClDevice::suitability(const abi::Image &image) const {
  return image.format == abi::ImageFormat::SpirV && described.unusableReason.empty();
}

std::unique_ptr<Program> OpenClDevice::load(const abi::Image &image,
                                            std::span<const std::byte> code,
                                            std::span<const std::byte> specializationConstants) {
  return buildProgram(*this, image, code, specializationConstants);
}

std::unique_ptr<Stream> OpenClDevice::createStream(bool timed) { return openStream(*this, timed); }

void *OpenClDevice::allocate(MemoryKind kind, size_t size, size_t alignment) {
  // Drivers align to their largest type, and may refuse to do more.
  constexpr size_t DriverAlignment = 128;
  const size_t slack = alignment > DriverAlignment ? alignment : 0;
  size_t total = 0;
  if (__builtin_add_overflow(size, slack, &total))
    return nullptr;
  const auto &[context, memory, trapped] = session();
  cl_int status = CL_SUCCESS;
  void *base = kind == MemoryKind::Host ? memory.allocateHost(context, nullptr, total, 0, &status)
               : kind == MemoryKind::Device
                   ? memory.allocateDevice(context, id, nullptr, total, 0, &status)
                   : memory.allocateShared(context, id, nullptr, total, 0, &status);
  if (status != CL_SUCCESS || slack == 0)
    return status == CL_SUCCESS ? base : nullptr;
  void *aligned = base;
  std::align(alignment, size, aligned, total);
  const std::lock_guard lock(mutex);
  basesOfAligned[aligned] = base;
  return aligned;
}

bool OpenClDevice::owns(const void *address) {
  return query<cl_unified_shared_memory_type_intel>(session().memory.describe, session().context,
                                                    address, CL_MEM_ALLOC_TYPE_INTEL) >
         CL_MEM_TYPE_UNKNOWN_INTEL;
}

void OpenClDevice::addQueue(cl_command_queue queue) {
  const std::lock_guard lock(mutex);
  queues.insert(queue);
}

void OpenClDevice::removeQueue(cl_command_queue queue) {
  const std::lock_guard lock(mutex);
  queues.erase(queue);
}

// A driver's blocking free does not know of the pointers inside closures.
void OpenClDevice::free(MemoryKind, void *address) {
  std::vector<OwnedQueue> busy;
  {
    const std::lock_guard lock(mutex);
    if (const auto entry = basesOfAligned.extract(address))
      address = entry.mapped();
    for (cl_command_queue queue : queues)
      if (api(id).clRetainCommandQueue(queue) == CL_SUCCESS)
        busy.emplace_back(queue);
  }
  for (cl_command_queue queue : busy)
    api(id).clFinish(queue);
  check(session().memory.free(session().context, address), "free memory");
}

// A memory object whose host pointer is a USM address uses that memory as its storage.
std::shared_ptr<void> OpenClDevice::nativeMemory(void *address, size_t size) {
  if (size == 0)
    return nullptr;
  cl_int status = CL_SUCCESS;
  cl_mem object = api(id).clCreateBuffer(session().context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                         size, address, &status);
  check(status, "make a memory object for a buffer");
  return {object, api(id).clReleaseMemObject};
}

void OpenClDevice::retainNative(NativeObject kind, void *object) {
  const auto &cl = api(id);
  using enum NativeObject;
  check(kind == Context   ? cl.clRetainContext(static_cast<cl_context>(object))
        : kind == Stream  ? cl.clRetainCommandQueue(static_cast<cl_command_queue>(object))
        : kind == Program ? cl.clRetainProgram(static_cast<cl_program>(object))
                          : cl.clRetainKernel(static_cast<cl_kernel>(object)),
        "share a native object");
}

uint64_t OpenClDevice::now() {
  cl_ulong deviceTime = 0, hostTime = 0;
  const auto readTimers = api(id).clGetDeviceAndHostTimer;
  if (readTimers && readTimers(id, &deviceTime, &hostTime) == CL_SUCCESS)
    return deviceTime;
  const std::shared_ptr<Marker> marker = createStream(true)->mark(true);
  marker->wait();
  return marker->nanoseconds();
}

} // namespace dpcxx::runtime::opencl
