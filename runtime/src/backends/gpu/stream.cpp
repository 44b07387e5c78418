#include "runtime/src/backends/gpu/stream.hpp"

#include "runtime/src/backends/gpu/encoding.hpp"
#include "runtime/src/backends/gpu/program.hpp"

namespace dpcxx::runtime::gpu {

static opaque::Stream *createStream(Context &context, Priority priority) {
  const Context::Scope scope(context);
  const Driver &driver = context.driver;
  // Streams have priority 0 by default.
  int least = 0, greatest = 0;
  if (priority != Priority::Normal)
    driver.check(driver.getPriorityRange(&least, &greatest), "query a device");
  opaque::Stream *stream = nullptr;
  driver.check(driver.createStream(&stream, StreamNonBlocking,
                                   priority == Priority::High ? greatest : least),
               "create a stream");
  return stream;
}

GpuStream::GpuStream(Context &context, Allocator &allocator, Clock &clock,
                     const DeviceProperties &device, Priority priority)
    : driver(context.driver), context(context), allocator(allocator), clock(clock), device(device),
      stream(createStream(context, priority)), user(context, *this, stream) {
  allocator.add(user);
}

GpuStream::~GpuStream() {
  const Context::Scope scope(context);
  // The allocator can no longer ask what the stream still uses.
  driver.finishStream(stream);
  allocator.remove(user);
  driver.destroyStream(stream);
}

void *GpuStream::nativeHandle() {
  user.isExposed = true;
  return stream;
}

void GpuStream::launch(const Launch &launch) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  allocator.sharedScalars.observe(launch);
  encodeLaunch(launch, device, [&](const KernelCall &call) {
    if (launch.isCooperative && uint64_t{call.grid[0]} * call.grid[1] * call.grid[2] > 1)
      return driver.require(driver.launchCooperative(call.function, call.grid[0], call.grid[1],
                                                     call.grid[2], call.block[0], call.block[1],
                                                     call.block[2], call.sharedSize, stream,
                                                     call.arguments),
                            "launch a kernel");
    if (static_cast<GpuKernel &>(launch.kernel).mayStartEarly)
      return driver.require(driver.launchEarly(call, stream), "launch a kernel");
    driver.require(driver.launchKernel(call.function, call.grid[0], call.grid[1], call.grid[2],
                                       call.block[0], call.block[1], call.block[2], call.sharedSize,
                                       stream, call.arguments, nullptr),
                   "launch a kernel");
  });
}

void GpuStream::launchGraph(opaque::GraphInstance *instance) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  driver.require(driver.launchInstance(instance, stream), "launch a graph");
}

void GpuStream::copy(void *destination, const void *source, size_t size) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  for (size_t done = 0; done < size;) {
    std::byte *const to = static_cast<std::byte *>(destination) + done;
    const std::byte *const from = static_cast<const std::byte *>(source) + done;
    const size_t count =
        context.pinned->uniformPrefix(to, context.pinned->uniformPrefix(from, size - done));
    driver.require(driver.copy(to, from, count, stream), "copy memory");
    done += count;
  }
}

void GpuStream::copyRows(std::byte *destination, size_t destinationPitch, const std::byte *source,
                         size_t sourcePitch, Rows rows) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  const auto isUniform = [&](const void *address, size_t pitch) {
    const size_t size = (rows.count - 1) * pitch + rows.width;
    return context.pinned->uniformPrefix(address, size) == size;
  };
  if (isUniform(destination, destinationPitch) && isUniform(source, sourcePitch)) {
    const Copy copy = {destination, destinationPitch, source, sourcePitch, rows};
    // The driver may refuse any pitch that it did not choose itself.
    if (const Status status = driver.copyRows(copy, stream); status != Status::InvalidValue)
      return driver.require(status, "copy memory");
  }
  Stream::copyRows(destination, destinationPitch, source, sourcePitch, rows);
}

void GpuStream::fill(void *destination, std::span<const std::byte> pattern, size_t count) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  const std::span memory(static_cast<std::byte *>(destination), pattern.size() * count);
  if (!encodeFill(driver, memory, pattern, *this, [&](const Memset &task) {
        driver.require(driver.set(task, stream), "fill memory");
      }))
    patternCopier.fill(*this, memory, pattern);
}

void GpuStream::fillRows(std::byte *destination, size_t pitch, std::span<const std::byte> pattern,
                         Rows rows) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  if (const auto task = memsetOf(destination, pitch, pattern, rows))
    if (const Status status = driver.set(*task, stream); status != Status::InvalidValue)
      return driver.require(status, "fill memory");
  Stream::fillRows(destination, pitch, pattern, rows);
}

void GpuStream::prefetch(const void *address, size_t size) {
  const Context::Scope scope(context);
  allocator.noteWork(user);
  // Only a hint: the driver refuses it for memory that is not managed, and on some systems.
  driver.prefetch(address, size, context.device, stream);
}

std::shared_ptr<Marker> GpuStream::mark(bool timed) {
  const Context::Scope scope(context);
  return std::make_shared<GpuMarker>(context, allocator, stream, timed ? clock.anchor() : nullptr);
}

void GpuStream::waitFor(const std::shared_ptr<Marker> &marker) {
  const Context::Scope scope(context);
  driver.check(
      driver.streamWaitEvent(stream, static_cast<opaque::Event *>(marker->nativeHandle()), 0),
      "order two commands");
}

void GpuStream::finish() {
  driver.beforeWaiting();
  const Context::Scope scope(context);
  driver.check(driver.finishStream(stream), "finish a command");
  allocator.trim();
}

} // namespace dpcxx::runtime::gpu
