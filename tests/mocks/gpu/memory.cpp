#include "tests/mocks/gpu/machine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace dpcxx::runtime::gpu::mock {
namespace {

enum class Kind { Device, Managed, Host, Pinned };

struct Block {
  uintptr_t begin;
  size_t size;
  Kind kind;
};

/// By their ends.
auto &blocks = *new std::map<uintptr_t, std::shared_ptr<Block>>;

/// Null for ordinary host memory.
std::shared_ptr<Block> blockTouching(const void *address, size_t size) {
  const auto next = blocks.upper_bound(uintptr_t(address));
  return next != blocks.end() && next->second->begin < uintptr_t(address) + size ? next->second
                                                                                 : nullptr;
}

/// Returns the check to make when the command runs; nothing if the bytes cross the end of a block.
Work guardOf(const void *address, size_t size) {
  const std::shared_ptr<Block> block = blockTouching(address, size);
  if (!block)
    return [] {};
  if (uintptr_t(address) < block->begin || uintptr_t(address) + size > block->begin + block->size)
    return nullptr;
  return [watched = std::weak_ptr(block)] {
    if (watched.expired())
      violate("a command uses memory that was freed or unpinned");
  };
}

Status add(void *address, size_t size, Kind kind) {
  blocks[uintptr_t(address) + size] =
      std::make_shared<Block>(Block{uintptr_t(address), size, kind});
  return Success;
}

Status allocate(void **result, size_t size, Kind kind) {
  return inContext([&] {
    if (size == 0)
      return InvalidValue;
    if (size > TotalMemory && kind != Kind::Managed)
      return OutOfMemory;
    if (isLongKernelRunning())
      std::printf("allocate %zu\n", size);
    *result = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (*result == MAP_FAILED)
      return OutOfMemory;
    // Fresh memory is not zero.
    std::memset(*result, 0xcd, std::min<size_t>(size, 1 << 16));
    return add(*result, size, kind);
  });
}

Status release(void *address, bool isHost) {
  return inContext([&] {
    const std::shared_ptr<Block> block = blockTouching(address, 1);
    if (!block || block->begin != uintptr_t(address) || (block->kind == Kind::Host) != isHost)
      violate("memory is freed that was not allocated in that way");
    if (setting("LONG_KERNEL"))
      std::puts(isBusy(currentContext()) ? "memory freed while the device is busy" : "free");
    blocks.erase(block->begin + block->size);
    munmap(address, block->size);
    return Success;
  });
}

Work copyOf(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
            size_t height) {
  if (width == 0 || height == 0 || (height > 1 && std::min(toPitch, fromPitch) < width))
    return nullptr;
  const Work guards[] = {guardOf(to, (height - 1) * toPitch + width),
                         guardOf(from, (height - 1) * fromPitch + width)};
  if (!guards[0] || !guards[1])
    return nullptr;
  return [=] {
    guards[0](), guards[1]();
    for (size_t row = 0; row < height; ++row)
      std::memmove(static_cast<char *>(to) + row * toPitch,
                   static_cast<const char *>(from) + row * fromPitch, width);
  };
}

} // namespace

std::pair<bool, bool> accessOf(const void *address) {
  const std::shared_ptr<Block> block = blockTouching(address, 1);
  return {!block || block->kind != Kind::Device, block != nullptr};
}

Work workOf(const Copy &copy) {
  return copyOf(copy.destination, copy.destinationPitch, copy.source, copy.sourcePitch,
                copy.rows.width, copy.rows.count);
}

Work workOf(const Memset &task) {
  const size_t width = task.width * task.elementSize, size = (task.height - 1) * task.pitch + width;
  const Work guard = guardOf(task.destination, size);
  if (!guard || !blockTouching(task.destination, size) || width == 0 || task.height == 0 ||
      uintptr_t(task.destination) % task.elementSize != 0 ||
      (task.height > 1 && (task.pitch % task.elementSize != 0 || task.pitch < width)))
    return nullptr;
  return [=] {
    guard();
    for (size_t row = 0; row < task.height; ++row)
      for (size_t column = 0; column < width; column += task.elementSize)
        std::memcpy(static_cast<char *>(task.destination) + row * task.pitch + column, &task.value,
                    task.elementSize);
  };
}

Status allocateDevice(void **result, size_t size) {
  countCall(__func__);
  return allocate(result, size, Kind::Device);
}
Status allocateManaged(void **result, size_t size, unsigned) {
  if (setting("NO_PAGING"))
    std::puts("managed memory that the host may not touch");
  return allocate(result, size, Kind::Managed);
}
Status allocateHost(void **result, size_t size, unsigned flags) {
  return (flags & HostMemoryFlags) == HostMemoryFlags ? allocate(result, size, Kind::Host)
                                                      : InvalidValue;
}
Status freeDevice(void *address) {
  countCall(__func__);
  return release(address, false);
}
Status freeHost(void *address) { return release(address, true); }

Status pinMemory(void *address, size_t size, unsigned) {
  return inContext([&] {
    return blockTouching(address, size) ? AlreadyPinned : add(address, size, Kind::Pinned);
  });
}
Status unpinMemory(void *address) {
  return inContext([&] {
    const std::shared_ptr<Block> block = blockTouching(address, 1);
    if (!block || block->kind != Kind::Pinned || block->begin != uintptr_t(address))
      return NotPinned;
    return blocks.erase(block->begin + block->size), Success;
  });
}
Status getPointerAttribute(void *value, PointerAttribute, const void *address) {
  return inContext([&] {
    const std::shared_ptr<Block> block = blockTouching(address, 1);
    if (!block)
      return InvalidValue;
    *static_cast<unsigned *>(value) =
        block->kind == Kind::Host || block->kind == Kind::Pinned ? 1 : 2;
    return Success;
  });
}

// There is no `prefetch`, which is only a hint.
Status advise(const void *address, size_t size, Advice advice, int device) {
  if ((uintptr_t(address) | size) % 4096 != 0)
    return InvalidValue;
  return inContext([&] { return std::printf("advice %d for %d\n", int(advice), device), Success; });
}

Status copy(void *destination, const void *source, size_t size, opaque::Stream *stream) {
  countCall(__func__);
  return inContext([&] { return enqueue(stream, {copyOf(destination, 0, source, 0, size, 1)}); });
}
Status set(const Memset &task, opaque::Stream *stream) {
  return inContext([&] { return enqueue(stream, {workOf(task)}); });
}

Status setBytes(void *start, unsigned char value, size_t count, opaque::Stream *stream) {
  return set({start, 0, value, 1, count, 1}, stream);
}
Status setWords(void *start, unsigned value, size_t count, opaque::Stream *stream) {
  return set({start, 0, value, 4, count, 1}, stream);
}

} // namespace dpcxx::runtime::gpu::mock
