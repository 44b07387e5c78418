#include "runtime/src/backends/cuda/driver_api.hpp"

#include "runtime/src/backends/exit_handlers.hpp"

#include <dlfcn.h>

namespace dpcxx::runtime::cuda {

CudaDriver driver;

namespace {

constexpr char LibraryName[] = "libcuda.so.1";

Status canAccessPeer(bool *answer, int device, int peer, bool withAtomics) {
  int value = 0;
  const Status status = driver.getPeerAttribute(
      &value, withAtomics ? PeerAttribute::NativeAtomics : PeerAttribute::AccessSupported, device,
      peer);
  *answer = value != 0;
  return status;
}

/// The query for one attribute fails on ordinary memory, which `compute-sanitizer` would report.
Status getPointerAttribute(void *value, PointerAttribute attribute, const void *address) {
  return driver.getPointerAttributes(1, &attribute, &value, address);
}

template <typename Side> Side sideOf(const void *address, size_t pitch) {
  const bool isHost = driver.isPageable(address);
  return {.type = isHost ? MemoryType::Host : MemoryType::Unified,
          .host = isHost ? address : nullptr,
          .device = isHost ? nullptr : address,
          .pitch = pitch};
}

Status copyRows(const Copy &task, opaque::Stream *stream) {
  const Copy2D copy = {sideOf<CopySide2D>(task.source, task.sourcePitch),
                       sideOf<CopySide2D>(task.destination, task.destinationPitch), task.rows.width,
                       task.rows.count};
  return driver.copy2D(&copy, stream);
}

Status addCopyNode(opaque::GraphNode **node, opaque::Graph *graph,
                   opaque::GraphNode *const *predecessors, size_t count, const Copy *task,
                   opaque::Context *context) {
  const bool hasRows = task->rows.count > 1;
  Copy3D copy = {sideOf<CopySide3D>(task->source, hasRows ? task->sourcePitch : 0),
                 sideOf<CopySide3D>(task->destination, hasRows ? task->destinationPitch : 0),
                 task->rows.width, task->rows.count, 1};
  copy.source.height = copy.destination.height = hasRows ? task->rows.count : 0;
  return driver.addCopy3DNode(node, graph, predecessors, count, &copy, context);
}

Status set(const Memset &task, opaque::Stream *stream) {
  const auto &[start, pitch, value, elementSize, width, height] = task;
  if (elementSize == 1)
    return height == 1 ? driver.setBytes(start, value, width, stream)
                       : driver.setByteColumn(start, pitch, value, width, height, stream);
  return height == 1 ? driver.setWords(start, value, width, stream)
                     : driver.setWordColumn(start, pitch, value, width, height, stream);
}

Status launchEarly(const KernelCall &call, opaque::Stream *stream) {
  static constexpr LaunchAttribute Early = {LaunchAttribute::Id::MayStartEarly, {1}};
  const LaunchConfig config = {{call.grid[0], call.grid[1], call.grid[2]},
                               {call.block[0], call.block[1], call.block[2]},
                               call.sharedSize,
                               stream,
                               &Early,
                               1};
  return driver.launchWithAttributes(&config, call.function, call.arguments, nullptr);
}

} // namespace

bool keepDriverUntilExit() {
  const bool wasLoaded = dlopen(LibraryName, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  if (void *const library = dlopen(LibraryName, RTLD_NOW | RTLD_LOCAL))
    ignoreExitHandlersOf(library);
  else
    dlerror();
  return !wasLoaded;
}

void loadDriver() {
  void *const library = dlopen(LibraryName, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    throw sycl::exception(sycl::errc::runtime,
                          std::string("no NVIDIA driver is installed (") + dlerror() + ")");
  const Binder binder{library, "the NVIDIA driver"};
#define DPCXX_BIND_FUNCTION(member, name) binder.bind(#name, driver.member);
  DPCXX_CUDA_FUNCTIONS(DPCXX_BIND_FUNCTION)
#undef DPCXX_BIND_FUNCTION
#define DPCXX_BIND_HINT(member, name) binder.bindHint(#name, driver.member);
  DPCXX_CUDA_HINTS(DPCXX_BIND_HINT)
#undef DPCXX_BIND_HINT
  driver.name = "CUDA";
  driver.maxMemsetRows = 65536;
  driver.canAccessPeer = canAccessPeer;
  driver.getPointerAttribute = getPointerAttribute;
  driver.copyRows = copyRows;
  driver.addCopyNode = addCopyNode;
  driver.set = set;
  driver.launchEarly = launchEarly;
  driver.require(driver.init(0), "start");
}

std::string driverVersion() {
  int version = 0;
  driver.getVersion(&version);
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

} // namespace dpcxx::runtime::cuda
