// A stand-in for libamdhip64.so. Beside the settings of machine.hpp:
//   MOCK_HIP_TARGET   the GPUs' target ID; empty for no GPU (default gfx90a:sramecc+:xnack-)
//   MOCK_HIP_VERSION  6, or 7 with errors that stay and the other memset node (default 6)
#include "tests/mocks/gpu/machine.hpp"

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>

namespace dpcxx::runtime::gpu::mock {

using namespace hip;

namespace {

thread_local Status lastError = Success;

/// Unlike CUDA's driver, the library has no answer once its static objects are gone.
struct StaticObjects {
  ~StaticObjects() { areGone = true; }
  static inline bool areGone = false;
} const staticObjects;

int version() { return setting("VERSION", 6); }
std::string_view target() {
  return setting("TARGET") ? setting("TARGET") : "gfx90a:sramecc+:xnack-";
}

} // namespace

Status report(Status status) {
  if (StaticObjects::areGone || isShutDown())
    violate("the library is called after it has shut down");
  if (version() < 7 || (status != Success && status != NotReady))
    lastError = status;
  return status;
}
bool isWithinLimits(const KernelCall &call) {
  return uint64_t{call.grid[0]} * call.block[0] <= UINT32_MAX;
}

Status init(unsigned) { return start(), report(target().empty() ? NoDevice : Success); }
Status getVersion(int *number) { return *number = version() * 10'000'000 + 342'134, Success; }
Status takeLastError() { return std::exchange(lastError, Success); }
Status getErrorName(Status status, const char **name) {
  *name = status == NoDevice       ? "hipErrorNoDevice"
          : status == InvalidImage ? "hipErrorInvalidImage"
                                   : nullptr;
  return *name ? Success : InvalidValue;
}

Status getDeviceAttribute(int *value, DeviceAttribute attribute, int) {
  using enum DeviceAttribute;
  std::map<DeviceAttribute, int> values = {{MaxThreadsPerBlock, 1024},
                                           {MaxBlockSizeX, 1024},
                                           {MaxBlockSizeY, 1024},
                                           {MaxBlockSizeZ, 1024},
                                           {SharedMemoryPerBlock, DefaultSharedSize},
                                           {MultiprocessorCount, 8},
                                           {ConcurrentManagedAccess, !setting("NO_PAGING")},
                                           {WarpSize, target().starts_with("gfx9") ? 64 : 32},
                                           {WallClockKilohertz, 25'000}};
  return *value = values[attribute], Success;
}
Status getProperties(PropertyBlock *block, int) {
  std::memset(block, 0xcd, sizeof *block);
  return std::snprintf(block->targetId, sizeof block->targetId, "%s", target().data()), Success;
}
Status getPeerAttribute(int *value, PeerAttribute attribute, int device, int peer) {
  *value = attribute == PeerAttribute::AccessSupported && arePeers(device, peer);
  return report(device == peer ? InvalidDevice : Success);
}

Status retainNativeContext(opaque::Context **context, int device) {
  return *context = contextOf(device), report(Success);
}
Status getCurrentDevice(int *device) {
  return *device = deviceOf(currentContext()), report(Success);
}
Status setCurrentDevice(int device) { return report(setCurrentContext(contextOf(device))); }
Status enablePeerDevice(int peer, unsigned flags) {
  return enablePeerAccess(contextOf(peer), flags);
}
Status disablePeerDevice(int peer) { return disablePeerAccess(contextOf(peer)); }
Status getPriorityRange(int *least, int *greatest) { return *least = 1, *greatest = -1, Success; }

Status loadModule(opaque::Module **module, const void *code) {
  const auto *const image = static_cast<const uint32_t *>(code);
  if (std::memcmp(code, "\177ELF", 4) != 0 || setting("REFUSE"))
    return report(InvalidImage);
  // They name the processor and its features.
  constexpr size_t Flags = 12;
  std::printf("load %#x\n", image[Flags]);
  return createModule(module);
}

Status copy1D(void *destination, const void *source, size_t size, CopyKind kind,
              opaque::Stream *stream) {
  return kind == CopyKind::ByAddress ? copy(destination, source, size, stream)
                                     : report(InvalidValue);
}
Status copy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
              size_t height, CopyKind, opaque::Stream *stream) {
  // Stands for a pitch beyond the device's limit.
  if ((toPitch | fromPitch) % 2 != 0)
    return report(InvalidPitch);
  return inContext([&] {
    return enqueue(stream, {workOf(Copy{to, toPitch, from, fromPitch, {width, height}})});
  });
}
Status setByteRows(void *start, size_t pitch, int value, size_t width, size_t rows,
                   opaque::Stream *stream) {
  return set({start, pitch, unsigned(value), 1, width, rows}, stream);
}

Status addNativeKernelNode(opaque::GraphNode **node, opaque::Graph *graph,
                           opaque::GraphNode *const *after, size_t count, const KernelNode *call) {
  return addNode(node, graph, {after, count}, "kernel", [&] {
    const auto &[block, extra, function, grid, arguments, shared] = *call;
    return workOf(KernelCall{static_cast<opaque::Function *>(function),
                             {grid[0], grid[1], grid[2]},
                             {block[0], block[1], block[2]},
                             shared,
                             arguments});
  });
}
Status addCopy1DNode(opaque::GraphNode **node, opaque::Graph *graph,
                     opaque::GraphNode *const *after, size_t count, void *to, const void *from,
                     size_t size, CopyKind) {
  return addNode(node, graph, {after, count}, "copy",
                 [&] { return workOf(Copy{to, 0, from, 0, {size, 1}}); });
}
Status addNativeMemsetNode(opaque::GraphNode **node, opaque::Graph *graph,
                           opaque::GraphNode *const *after, size_t count, const MemsetNode *given) {
  Memset task;
  if (version() >= 7)
    std::memcpy(&task, given, sizeof task);
  else
    task = {given->destination, given->pitch, given->value,
            given->elementSize, given->width, given->height};
  if (task.elementSize != 1 && task.elementSize != 2 && task.elementSize != 4)
    return report(InvalidValue);
  return addNode(node, graph, {after, count}, "memset", [&] { return workOf(task); });
}

} // namespace dpcxx::runtime::gpu::mock
