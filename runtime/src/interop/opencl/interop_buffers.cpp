// Buffers live in unified shared memory. A buffer or image that is made from a memory object is a
// copy of it, and the memory object that either gives is a view of its own memory.
#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/interop/opencl/interop.hpp"
#include "runtime/src/scheduler/buffer_state.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <sycl/detail/opencl_objects.hpp>
#include <sycl/interop.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

using namespace dpcxx::runtime;
using namespace dpcxx::runtime::opencl;

namespace {

/// In the order of `image_format`.
constexpr cl_image_format Formats[] = {
    {CL_RGBA, CL_UNORM_INT8},     {CL_RGBA, CL_UNORM_INT16},    {CL_RGBA, CL_SIGNED_INT8},
    {CL_RGBA, CL_SIGNED_INT16},   {CL_RGBA, CL_SIGNED_INT32},   {CL_RGBA, CL_UNSIGNED_INT8},
    {CL_RGBA, CL_UNSIGNED_INT16}, {CL_RGBA, CL_UNSIGNED_INT32}, {CL_RGBA, CL_HALF_FLOAT},
    {CL_RGBA, CL_FLOAT},          {CL_BGRA, CL_UNORM_INT8}};
/// By the number of dimensions.
constexpr cl_mem_object_type Types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                        CL_MEM_OBJECT_IMAGE3D};

template <typename Result> Result memoryInfo(cl_mem memory, cl_mem_info name) {
  return query<Result>(api.clGetMemObjectInfo, memory, name);
}

DeviceState &deviceFor(cl_mem memory, const sycl::context &owner) {
  return *devicesIn(memoryInfo<cl_context>(memory, CL_MEM_CONTEXT), owner).front();
}

cl_mem retained(cl_mem memory) {
  check(api.clRetainMemObject(memory), "share a memory object");
  return memory;
}

/// A memory object of the user's. Its members block.
class ForeignMemory {
public:
  ForeignMemory(cl_mem memory, DeviceState &device)
      : memory(retained(memory)), queue(static_cast<cl_command_queue>(
                                      Timeline::forDownloads(device).stream->nativeHandle())) {}

  void read(void *data, size_t size) const {
    const OwnedMemory staged = stage(size);
    if (staged)
      copy(memory, staged, size);
    check(api.clEnqueueReadBuffer(queue, staged ? staged : memory, CL_TRUE, 0, size, data, 0,
                                  nullptr, nullptr),
          "read a memory object");
  }

  void write(const void *data, size_t size) const {
    const OwnedMemory staged = stage(size);
    check(api.clEnqueueWriteBuffer(queue, staged ? staged : memory, CL_TRUE, 0, size, data, 0,
                                   nullptr, nullptr),
          "write a memory object");
    if (staged)
      copy(staged, memory, size);
    check(api.clFinish(queue), "write a memory object");
  }

private:
  /// An image, or an object that restricts the host's access, is reached through a copy. Null for
  /// any other.
  OwnedMemory stage(size_t size) const {
    if (isBuffer(memory) &&
        !(memoryInfo<cl_mem_flags>(memory, CL_MEM_FLAGS) &
          (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)))
      return {};
    cl_int status = CL_SUCCESS;
    OwnedMemory staged(api.clCreateBuffer(memoryInfo<cl_context>(memory, CL_MEM_CONTEXT),
                                          CL_MEM_READ_WRITE, size, nullptr, &status));
    check(status, "create a memory object");
    return staged;
  }

  void copy(cl_mem from, cl_mem to, size_t size) const {
    constexpr size_t Origin[3] = {};
    check(!isBuffer(from)
              ? api.clEnqueueCopyImageToBuffer(queue, from, to, Origin, extentOf(from).data(), 0, 0,
                                               nullptr, nullptr)
          : !isBuffer(to)
              ? api.clEnqueueCopyBufferToImage(queue, from, to, 0, Origin, extentOf(to).data(), 0,
                                               nullptr, nullptr)
              : api.clEnqueueCopyBuffer(queue, from, to, 0, 0, size, 0, nullptr, nullptr),
          "copy a memory object");
  }

  const OwnedMemory memory;
  cl_command_queue queue;
};

class WriteBack final : public sycl::detail::final_destination {
public:
  explicit WriteBack(std::shared_ptr<ForeignMemory> memory) : memory(std::move(memory)) {}
  void write(const void *data, size_t size) override { memory->write(data, size); }

private:
  std::shared_ptr<ForeignMemory> memory;
};

std::shared_ptr<void> imageView(DeviceState &device, void *address,
                                const sycl::detail::image_layout &layout) {
  const size_t pixel = sycl::detail::pixel_size(layout.format);
  cl_image_desc shape = {};
  shape.image_type = Types[layout.pitch[1] ? 2 : layout.pitch[0] ? 1 : 0];
  shape.image_width = layout.extent[0];
  shape.image_height = layout.extent[1];
  shape.image_depth = layout.extent[2];
  shape.image_row_pitch = layout.pitch[0] * pixel;
  shape.image_slice_pitch = layout.pitch[1] * pixel;
  cl_int status = CL_SUCCESS;
  cl_mem image = api.clCreateImage(static_cast<cl_context>(device.native.nativeContext()),
                                   CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   &Formats[size_t(layout.format)], &shape, address, &status);
  check(status, "make a memory object for an image");
  return {image, api.clReleaseMemObject};
}

template <typename MakeView>
std::vector<cl_mem> viewOfCurrentCopy(const BufferState &buffer, MakeView makeView) {
  std::unique_lock lock(graphMutex());
  DeviceState *device = buffer.object->lastDevice;
  if (!device || buffer.size == 0)
    return {};
  requireBackend(sycl::backend::opencl, device->platform.backend.id);

  // The caller may write through the view, so the device's copy becomes the only current one.
  Requirement contents = buffer.requirement(true, true);
  contents.space = memorySpaceOf(*device);
  Timeline &timeline = Timeline::forDownloads(*device);
  const auto command = std::make_shared<Submission>(&timeline, nullptr);
  const std::vector<SubmissionPtr> transfers =
      MemoryObject::schedule(*command, {&contents, 1}, &timeline);
  link(command);
  lock.unlock();
  for (const SubmissionPtr &transfer : transfers)
    start(transfer);
  start(command);
  command->event->wait();
  const std::shared_ptr<void> view = makeView(*device, contents.address, buffer.size);
  return {retained(static_cast<cl_mem>(view.get()))};
}

} // namespace

void *sycl::interop_handle::native_image(const detail::image_accessor_base &accessor) const {
  DeviceState &device = *m_access->timelineOf(backend::opencl).device;
  return m_access->viewOf(accessor, [&](void *address, size_t) {
    return imageView(device, address, accessor.m_layout);
  });
}

namespace sycl::detail {

size_t size_of_native(cl_mem native, const context &owner) {
  checkHandle(native, owner);
  if (!isBuffer(native))
    fail(errc::invalid, "the OpenCL memory object is not a buffer");
  return memoryInfo<size_t>(native, CL_MEM_SIZE);
}

image_format format_of_native(cl_mem native, const context &owner, int dimensions, size_t *extent) {
  checkHandle(native, owner);
  const auto type = memoryInfo<cl_mem_object_type>(native, CL_MEM_TYPE);
  if ((type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? Types[0] : type) != Types[dimensions - 1])
    fail(errc::invalid, "the OpenCL memory object is not an image of that many dimensions");
  std::copy_n(extentOf(native).begin(), dimensions, extent);

  cl_image_format format;
  check(api.clGetImageInfo(native, CL_IMAGE_FORMAT, sizeof format, &format, nullptr),
        "query an image");
  for (const cl_image_format &each : Formats)
    if (each.image_channel_order == format.image_channel_order &&
        each.image_channel_data_type == format.image_channel_data_type)
      return image_format(&each - Formats);
  fail(errc::invalid, "SYCL has no format like that of the OpenCL image");
}

void mirror_native(const buffer_base &object, cl_mem native, const context &owner,
                   const event &available) {
  BufferState &buffer = state_of(object);
  DeviceState &device = deviceFor(native, owner);
  if (buffer.size == 0)
    return;
  const auto memory = std::make_shared<ForeignMemory>(native, device);
  const auto load = std::make_shared<Submission>(nullptr, nullptr);
  {
    const std::lock_guard lock(graphMutex());
    load->work = [memory, size = buffer.size, data = buffer.object->initialContents(load->event),
                  keptAlive = buffer.object] { memory->read(data, size); };
    load->dependOn(shared_state(available));
    link(load);
    buffer.object->noteUseOn(device);
  }
  buffer.borrowsMemory = true;
  buffer.finalDestination = std::make_unique<WriteBack>(memory);
  finishCommandsAtExit();
  start(load);
}

list<cl_mem> opencl_handles(const buffer_base &object) {
  return viewOfCurrentCopy(state_of(object), [](DeviceState &device, void *address, size_t size) {
    return device.native.nativeMemory(address, size);
  });
}

list<cl_mem> opencl_handles(const image_memory &image) {
  return viewOfCurrentCopy(state_of(image), [&](DeviceState &device, void *address, size_t) {
    return imageView(device, address, layout_of(image));
  });
}

} // namespace sycl::detail
