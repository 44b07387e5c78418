#include "runtime/src/backends/opencl/device.hpp"

#include "runtime/abi/intel_image.hpp"
#include "runtime/abi/spirv_entry.hpp"
#include "runtime/src/backends/image_code.hpp"
#include "runtime/src/backends/opencl/intel_gpus.hpp"
#include "runtime/src/backends/opencl/program.hpp"
#include "runtime/src/backends/opencl/stream.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace dpcxx::runtime::opencl {

OpenClDevice::OpenClDevice(std::shared_ptr<Context> context, const std::string &platformName,
                           cl_device_id id)
    : id(id), isPocl(platformName == PoclName), context(std::move(context)),
      described(readProperties(id, isPocl)), capabilities(id, described) {}

OpenClDevice::OpenClDevice(const OpenClDevice &original, cl_context context)
    : id(original.id), isPocl(original.isPocl),
      context(Context::adopt(original.context->platform, context)), described(original.described),
      capabilities(original.capabilities) {}

OpenClDevice::~OpenClDevice() {
  // The context's other devices may still be at work.
  if (state)
    state->memory.free(state->trapped, [](cl_command_queue) { return false; });
}

Session::Session(Context &shared, cl_device_id device)
    : context(shared.handle()), memory(shared.memory()),
      trapped(static_cast<uint32_t *>(
          memory.allocate(device, MemoryKind::Host, sizeof(uint32_t), alignof(uint32_t)))) {
  check(trapped ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocate host memory");
  *trapped = 0;
}

Session &OpenClDevice::session() {
  std::call_once(opened, [&] { state.emplace(*context, id); });
  return *state;
}

void OpenClDevice::abortIfTrapped() {
  if (std::atomic_ref(*state->trapped).load(std::memory_order_relaxed) == 0)
    return;
  std::fflush(stdout);
  std::fprintf(stderr, "dpcxx: a kernel on '%s' failed an assertion or reached a trap\n",
               described.name.c_str());
  std::abort();
}

static bool holdsSpirV(const abi::Image &image) {
  return image.format == abi::SpirVFormat || image.format == abi::IntelGpuFormat;
}

unsigned OpenClDevice::suitability(const abi::Image &image) const {
  return holdsSpirV(image) && described.unusableReason.empty() && unmetNeed(image).empty()
             ? rankOf(image, described)
             : 0;
}

std::string OpenClDevice::unmetNeed(const abi::Image &image) const {
  if (!holdsSpirV(image) || capabilities.sufficeForEveryImage())
    return "";
  const ImageCode code(image);
  const ImageContents contents = contentsOf(image, code.bytes(), described);
  // A driver may run from a binary what it does not take as SPIR-V.
  return contents.binaries.empty() ? capabilities.unmetNeed(spirv::wordsOf(contents.spirV)) : "";
}

std::unique_ptr<Program> OpenClDevice::load(const abi::Image &image,
                                            std::span<const std::byte> code,
                                            std::span<const std::byte> specializationConstants) {
  return buildProgram(*this, image, code, specializationConstants);
}

std::unique_ptr<Stream> OpenClDevice::createStream(StreamOptions options) {
  return openStream(*this, options);
}

void *OpenClDevice::allocate(MemoryKind kind, size_t size, size_t alignment) {
  return session().memory.allocate(id, kind, size, alignment);
}

void OpenClDevice::free(MemoryKind, void *address) { session().memory.free(address); }

void OpenClDevice::freeAfter(std::span<Stream *const> streams, MemoryKind, void *address) {
  session().memory.free(address, [&](cl_command_queue queue) {
    return std::ranges::any_of(streams, [&](Stream *each) { return queueOf(*each) == queue; });
  });
}

// A memory object whose host pointer is a USM address uses that memory as its storage.
std::shared_ptr<void> OpenClDevice::nativeMemory(void *address, size_t size) {
  if (size == 0)
    return nullptr;
  cl_int status = CL_SUCCESS;
  cl_mem object = api.clCreateBuffer(session().context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                     size, address, &status);
  check(status, "make a memory object for a buffer");
  return {object, api.clReleaseMemObject};
}

void OpenClDevice::retainNative(NativeObject kind, void *object) {
  using enum NativeObject;
  check(kind == Context   ? api.clRetainContext(static_cast<cl_context>(object))
        : kind == Stream  ? api.clRetainCommandQueue(static_cast<cl_command_queue>(object))
        : kind == Program ? api.clRetainProgram(static_cast<cl_program>(object))
                          : api.clRetainKernel(static_cast<cl_kernel>(object)),
        "share a native object");
}

uint64_t OpenClDevice::now() {
  cl_ulong deviceTime = 0, hostTime = 0;
  if (api.clGetDeviceAndHostTimer(id, &deviceTime, &hostTime) == CL_SUCCESS)
    return deviceTime;
  const std::shared_ptr<Marker> marker = createStream({.isTimed = true})->mark(true);
  marker->wait();
  return marker->nanoseconds();
}

} // namespace dpcxx::runtime::opencl
