#include "runtime/src/backends/opencl/stream.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/fill_by_copying.hpp"
#include "runtime/src/backends/opencl/capabilities.hpp"
#include "runtime/src/backends/opencl/compiler_lifetime.hpp"
#include "runtime/src/backends/opencl/program.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace dpcxx::runtime::opencl {
namespace {

using Sizes = std::array<size_t, 3>;

/// The work-group of a plain range. Its sides are powers of two, since some drivers compile a
/// kernel again for each shape; the range is then rounded up.
Sizes chooseLocalSize(const DeviceProperties &device, const OpenClKernel &kernel,
                      const uint64_t (&range)[3]) {
  if (const uint32_t *required = kernel.record.requiredWorkGroupSize; required[0] != 0)
    return {required[0], std::max(required[1], 1u), std::max(required[2], 1u)};
  constexpr size_t GroupsPerUnit = 4, ShortestRow = 16;
  const bool isCpu = device.type == DeviceProperties::Type::Cpu;
  const size_t share =
      range[0] * range[1] * range[2] / (GroupsPerUnit * std::max(device.computeUnits, 1u));
  size_t items = std::clamp<size_t>(share, isCpu ? 1 : 32, isCpu ? 1024 : 256);
  items = std::bit_floor(std::clamp<size_t>(kernel.limits().maxWorkGroupSize, 1, items));
  Sizes local = {};
  for (size_t axis = 0; axis < 3; ++axis) {
    size_t side = std::min(
        {items, std::bit_ceil(range[axis]), std::bit_floor(device.maxWorkItemSizes[axis])});
    while (side > (axis == 0 ? ShortestRow : 1) &&
           roundUp(range[axis], side) - range[axis] > range[axis] / 8)
      side /= 2;
    local[axis] = side;
    items /= side;
  }
  return local;
}

class OpenClMarker final : public Marker {
public:
  OpenClMarker(OpenClDevice &device, cl_event event) : device(device), event(event) {}

  void wait() override {
    const cl_event handle = event;
    check(api.clWaitForEvents(1, &handle), "complete a command");
    device.abortIfTrapped();
  }

  bool isReached() override {
    cl_int state = CL_COMPLETE;
    check(api.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
                             nullptr),
          "query an event");
    check(std::min(state, CL_COMPLETE), "complete a command");
    if (state == CL_COMPLETE)
      device.abortIfTrapped();
    return state == CL_COMPLETE;
  }

  uint64_t nanoseconds() override {
    cl_ulong time = 0;
    check(
        api.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(time), &time, nullptr),
        "read an event's time");
    return time;
  }

  void *nativeHandle() override { return event; }

private:
  OpenClDevice &device;
  OwnedEvent event;
};

class OpenClStream final : public Stream {
public:
  OpenClStream(OpenClDevice &device, OwnedQueue owned, bool isInOrder)
      : device(device), session(device.session()), queue(std::move(owned)), isInOrder(isInOrder),
        user(session.memory, queue) {}

  ~OpenClStream() override { api.clFinish(queue); }

  void launch(const Launch &launch) override {
    auto &kernel = static_cast<OpenClKernel &>(launch.kernel);
    Sizes local = std::to_array(launch.localSize), global = {};
    if (local[0] == 0)
      local = chooseLocalSize(device.properties(), kernel, launch.info.range);
    for (size_t axis = 0; axis < 3; ++axis)
      global[axis] = roundUp(launch.info.range[axis], local[axis]);
    const abi::SpirVLaunch arguments = {launch.info, session.trapped, launch.localMemorySize};

    const std::lock_guard lock(kernel.argumentsMutex);
    // PoCL generates a kernel's code when it first runs.
    const bool compiles = device.isPocl && !kernel.wasLaunched;
    if (compiles)
      requireCompiler();
    std::ranges::copy(launch.closure.first(std::min(launch.closure.size(), kernel.closure.size())),
                      kernel.closure.begin());
    check(api.clSetKernelArg(kernel.handle, 0, kernel.closure.size(), kernel.closure.data()),
          "pass a kernel its captures");
    check(api.clSetKernelArg(kernel.handle, 1, sizeof(arguments), &arguments),
          "pass a kernel its range");
    cl_uint next = 2;
    if (kernel.record.flags & abi::UsesLocalMemory)
      check(api.clSetKernelArg(kernel.handle, next++, std::max<size_t>(launch.localMemorySize, 1),
                               nullptr),
            "give a kernel local memory");
    for (size_t axis = 0; kernel.isSerial && axis < 3; ++axis) {
      check(api.clSetKernelArg(kernel.handle, next++, sizeof(size_t), &local[axis]),
            "pass a kernel its work-group size");
      global[axis] /= std::exchange(local[axis], 1);
    }
    enqueue(kernel.handle, 3, nullptr, global.data(), local.data());
    kernel.wasLaunched = true;
    if (compiles)
      noteCompilerUse();
  }

  void enqueue(cl_kernel kernel, int dimensions, const size_t *offset, const size_t *global,
               const size_t *local) {
    user.noteUse();
    start(api.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, nullptr,
                                     nullptr),
          "launch a kernel");
  }

  void copy(void *destination, const void *source, size_t size) override {
    user.noteUse();
    if (size != 0 && destination != source)
      start(session.memory.copy(queue, CL_FALSE, destination, source, size, 0, nullptr, nullptr),
            "copy memory");
  }

  void fill(void *destination, std::span<const std::byte> pattern, size_t count) override {
    constexpr size_t LargestPattern = 128;
    const size_t size = pattern.size() * count;
    if (size == 0)
      return;
    user.noteUse();
    // Drivers take no other patterns, and PoCL crashes on memory that it did not allocate.
    if (std::has_single_bit(pattern.size()) && pattern.size() <= LargestPattern &&
        reinterpret_cast<uintptr_t>(destination) % pattern.size() == 0 &&
        session.memory.owns(destination))
      return start(session.memory.fill(queue, destination, pattern.data(), pattern.size(), size, 0,
                                       nullptr, nullptr),
                   "fill memory");
    patternCopier.fill(*this, {static_cast<std::byte *>(destination), size}, pattern);
  }

  void prefetch(const void *address, size_t size) override {
    user.noteUse();
    // A hint, which a driver may refuse.
    if (session.memory.migrate && size != 0 && !device.properties().sharesHostMemory)
      session.memory.migrate(queue, address, size, 0, 0, nullptr, nullptr);
  }

  std::shared_ptr<Marker> mark(bool) override {
    cl_event event = nullptr;
    start(api.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event), "mark a point in a queue");
    return std::make_shared<OpenClMarker>(device, event);
  }

  void waitFor(const std::shared_ptr<Marker> &marker) override {
    const auto event = static_cast<cl_event>(marker->nativeHandle());
    check(api.clEnqueueBarrierWithWaitList(queue, 1, &event, nullptr), "wait for another queue");
  }

  void finish() override {
    check(api.clFinish(queue), "complete a queue's commands");
    session.memory.releaseFinished();
    device.abortIfTrapped();
  }

  // A driver may work on a copy of ordinary memory that is not aligned to its liking.
  void collect(void *nativeMemory) override {
    if (!device.properties().sharesHostMemory)
      return;
    const auto memory = static_cast<cl_mem>(nativeMemory);
    const auto size = query<size_t>(api.clGetMemObjectInfo, memory, CL_MEM_SIZE);
    constexpr size_t Origin[3] = {};
    size_t rowPitch = 0, slicePitch = 0;
    cl_int status = CL_SUCCESS;
    void *mapped = isBuffer(memory)
                       ? api.clEnqueueMapBuffer(queue, memory, CL_FALSE, CL_MAP_READ, 0, size, 0,
                                                nullptr, nullptr, &status)
                       : api.clEnqueueMapImage(queue, memory, CL_FALSE, CL_MAP_READ, Origin,
                                               extentOf(memory).data(), &rowPitch, &slicePitch, 0,
                                               nullptr, nullptr, &status);
    start(status, "map a memory object");
    start(api.clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr),
          "unmap a memory object");
  }

  void noteNativeWork() override { start(CL_SUCCESS, "start a native command"); }

  void *nativeHandle() override {
    // The caller may enqueue commands of its own.
    user.noteUse();
    return queue;
  }

  cl_command_queue commandQueue() const { return queue; }

private:
  /// A driver may hold a command back until its queue is flushed.
  void start(cl_int enqueued, const char *action) {
    check(enqueued, action);
    if (!isInOrder)
      check(api.clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr), action);
    check(api.clFlush(queue), action);
  }

  OpenClDevice &device;
  Session &session;
  const OwnedQueue queue;
  const bool isInOrder;
  UnifiedMemory::User user;
  PatternCopier patternCopier;
};

} // namespace

std::unique_ptr<Stream> openStream(OpenClDevice &device, StreamOptions options) {
  const cl_context context = device.session().context;
  const cl_command_queue_properties flags = options.isTimed ? CL_QUEUE_PROFILING_ENABLE : 0;
  const cl_queue_properties priority =
      options.priority == Priority::High ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR;
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, CL_QUEUE_PRIORITY_KHR,
                                            priority, 0};
  const bool hasPriority = options.priority != Priority::Normal &&
                           hasExtension(device.properties(), "cl_khr_priority_hints");
  cl_int status = CL_SUCCESS;
  OwnedQueue queue(
      hasPriority ? api.clCreateCommandQueueWithProperties(context, device.id, properties, &status)
                  : api.clCreateCommandQueue(context, device.id, flags, &status));
  check(status, "create a queue");
  return std::make_unique<OpenClStream>(device, std::move(queue), true);
}

std::unique_ptr<Stream> adoptStream(OpenClDevice &device, cl_command_queue queue) {
  check(api.clRetainCommandQueue(queue), "share a queue");
  return std::make_unique<OpenClStream>(
      device, OwnedQueue(queue), !(propertiesOf(queue) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
}

cl_command_queue queueOf(Stream &stream) {
  return static_cast<OpenClStream &>(stream).commandQueue();
}

cl_command_queue_properties propertiesOf(cl_command_queue queue) {
  return query<cl_command_queue_properties>(api.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
}

void enqueueKernel(Stream &stream, cl_kernel kernel, int dimensions, const size_t *offset,
                   const size_t *global, const size_t *local) {
  static_cast<OpenClStream &>(stream).enqueue(kernel, dimensions, offset, global, local);
}

} // namespace dpcxx::runtime::opencl
