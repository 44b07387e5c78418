#include "runtime/src/backends/cuda/stream.hpp"

#include "runtime/src/backends/cuda/encoding.hpp"
#include "runtime/src/backends/cuda/pinned_memory.hpp"

namespace dpcxx::runtime::cuda {

static CUstream_st *createStream(Context &context, Priority priority) {
  const Context::Scope scope(context);
  // Streams have priority 0 by default, which on today's devices is also the least.
  int least = 0, greatest = 0;
  if (priority != Priority::Normal)
    check(driver.getPriorityRange(&least, &greatest), "query a device");
  CUstream_st *stream = nullptr;
  check(driver.createStream(&stream, StreamNonBlocking,
                            priority == Priority::High ? greatest : least),
        "create a stream");
  return stream;
}

CudaStream::CudaStream(Context &context, Allocator &allocator, Clock &clock,
                       const DeviceProperties &device, Priority priority)
    : context(context), allocator(allocator), clock(clock), device(device),
      stream(createStream(context, priority)), user(context, *this, stream) {
  allocator.add(user);
}

CudaStream::~CudaStream() {
  const Context::Scope scope(context);
  // The allocator can no longer ask what the stream still uses.
  driver.finishStream(stream);
  allocator.remove(user);
  driver.destroyStream(stream);
}

void *CudaStream::nativeHandle() {
  user.isExposed = true;
  return stream;
}

void CudaStream::launch(const Launch &launch) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  allocator.sharedScalars.observe(launch);
  encodeLaunch(launch, device, [&](const KernelCall &call) {
    if (launch.isCooperative && uint64_t{call.grid[0]} * call.grid[1] * call.grid[2] > 1)
      return require(driver.launchCooperative(
                         call.function, call.grid[0], call.grid[1], call.grid[2], call.block[0],
                         call.block[1], call.block[2], call.sharedSize, stream, call.arguments),
                     "launch a kernel");
    require(driver.launchKernel(call.function, call.grid[0], call.grid[1], call.grid[2],
                                call.block[0], call.block[1], call.block[2], call.sharedSize,
                                stream, call.arguments, nullptr),
            "launch a kernel");
  });
}

void CudaStream::launchGraph(CUgraphExec_st *instance) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  require(driver.launchInstance(instance, stream), "launch a graph");
}

void CudaStream::copy(void *destination, const void *source, size_t size) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  for (size_t done = 0; done < size;) {
    std::byte *const to = static_cast<std::byte *>(destination) + done;
    const std::byte *const from = static_cast<const std::byte *>(source) + done;
    const size_t count = uniformPrefix(to, uniformPrefix(from, size - done));
    require(driver.copy(to, from, count, stream), "copy memory");
    done += count;
  }
}

void CudaStream::copyRows(std::byte *destination, size_t destinationPitch, const std::byte *source,
                          size_t sourcePitch, Rows rows) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  const auto sideOf = [](const void *address, size_t pitch) {
    const MemoryType type = memoryTypeOf(address);
    const bool isHost = type == MemoryType::Host;
    return CopySide2D{.type = type,
                      .host = isHost ? address : nullptr,
                      .device = isHost ? nullptr : address,
                      .pitch = pitch};
  };
  const auto isUniform = [&](const void *address, size_t pitch) {
    const size_t size = (rows.count - 1) * pitch + rows.width;
    return uniformPrefix(address, size) == size;
  };
  if (isUniform(destination, destinationPitch) && isUniform(source, sourcePitch)) {
    const Copy2D copy = {sideOf(source, sourcePitch), sideOf(destination, destinationPitch),
                         rows.width, rows.count};
    // The driver may refuse any pitch that it did not choose itself.
    if (const Status status = driver.copyRows(&copy, stream); status != Status::InvalidValue)
      return require(status, "copy memory");
  }
  Stream::copyRows(destination, destinationPitch, source, sourcePitch, rows);
}

Status CudaStream::set(const Memset &task) {
  const auto &[start, pitch, value, elementSize, width, height] = task;
  if (elementSize == 1)
    return height == 1 ? driver.setBytes(start, value, width, stream)
                       : driver.setByteColumn(start, pitch, value, width, height, stream);
  return height == 1 ? driver.setWords(start, value, width, stream)
                     : driver.setWordColumn(start, pitch, value, width, height, stream);
}

void CudaStream::fill(void *destination, std::span<const std::byte> pattern, size_t count) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  const std::span memory(static_cast<std::byte *>(destination), pattern.size() * count);
  if (!encodeFill(memory, pattern, *this,
                  [&](const Memset &task) { require(set(task), "fill memory"); }))
    patternCopier.fill(*this, memory, pattern);
}

void CudaStream::fillRows(std::byte *destination, size_t pitch, std::span<const std::byte> pattern,
                          Rows rows) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  if (const auto task = memsetOf(destination, pitch, pattern, rows))
    if (const Status status = set(*task); status != Status::InvalidValue)
      return require(status, "fill memory");
  Stream::fillRows(destination, pitch, pattern, rows);
}

void CudaStream::prefetch(const void *address, size_t size) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  // Only a hint: the driver refuses it for memory that is not managed, and on some systems.
  driver.prefetch(address, size, context.device, stream);
}

std::shared_ptr<Marker> CudaStream::mark(bool timed) {
  const Context::Scope scope(context);
  return std::make_shared<CudaMarker>(context, allocator, stream, timed ? clock.anchor() : nullptr);
}

void CudaStream::waitFor(const std::shared_ptr<Marker> &marker) {
  const Context::Scope scope(context);
  check(driver.streamWaitEvent(stream, static_cast<CUevent_st *>(marker->nativeHandle()), 0),
        "order two commands");
}

void CudaStream::finish() {
  const Context::Scope scope(context);
  check(driver.finishStream(stream), "finish a command");
  allocator.trim();
}

} // namespace dpcxx::runtime::cuda
