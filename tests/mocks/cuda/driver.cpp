// A stand-in for libcuda.so.1. Beside the settings of machine.hpp:
//   MOCK_CUDA_CAPABILITY  the GPUs' architecture, such as 86; 0 for no GPU (default 90)
//   MOCK_CUDA_VERSION     of CUDA, such as 13000 (default 11020)
//   MOCK_CUDA_EAGER       if set, kernels count as loaded with their module
//   MOCK_CUDA_COMPILING   how many milliseconds the linker takes, after making the file "compiling"
// The linker leaves PTX as it is. Each module of PTX that is loaded is written to N.ptx, from 1 on.
#include "tests/mocks/gpu/machine.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <map>
#include <thread>

struct dpcxx::runtime::cuda::Linker {
  std::string text;
};

namespace dpcxx::runtime::gpu::mock {

using namespace cuda;

namespace {

int capability() { return setting("CAPABILITY", 90); }

/// Null unless the side's type fits its memory.
template <typename Side> void *addressOf(const Side &side) {
  const bool isHost = side.type == MemoryType::Host;
  const void *const address = isHost ? side.host : side.device;
  const auto [hostMayTouch, isKnown] = accessOf(address);
  return (isHost ? hostMayTouch : isKnown) && side.x == 0 && side.y == 0
             ? const_cast<void *>(address)
             : nullptr;
}

template <typename NativeCopy> Work workOfCopy(const NativeCopy &copy) {
  void *const to = addressOf(copy.destination), *const from = addressOf(copy.source);
  return to && from
             ? workOf(Copy{
                   to, copy.destination.pitch, from, copy.source.pitch, {copy.width, copy.height}})
             : nullptr;
}

Status loadPtx(opaque::Module **module, std::string_view text) {
  static unsigned count = 0;
  if (text.find(".version") == std::string_view::npos)
    return InvalidImage;
  const std::lock_guard lock(machineMutex());
  const std::string file = std::to_string(++count) + ".ptx";
  std::ofstream(file) << text;
  std::printf("load %s%s\n", file.c_str(), isBusy(currentContext()) ? " beside a kernel" : "");
  return createModule(module, " in " + file, text.find("ntid ") != std::string_view::npos);
}

} // namespace

Status report(Status status) { return status; }
bool isWithinLimits(const KernelCall &call) { return call.block[2] <= 64; }

Status init(unsigned) {
  start();
  return capability() ? Success : NoDevice;
}
Status getVersion(int *version) { return *version = setting("VERSION", 11020), Success; }
Status getErrorName(Status status, const char **name) {
  *name = status == UnsupportedPtxVersion ? "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"
          : status == NoDevice            ? "CUDA_ERROR_NO_DEVICE"
                                          : nullptr;
  return *name ? Success : InvalidValue;
}

Status getDeviceAttribute(int *value, DeviceAttribute attribute, int) {
  // By their numbers in cuda.h; the rest are 0.
  std::map<int, int> values = {{1, 1024},
                               {2, 1024},
                               {3, 1024},
                               {4, 64},
                               {8, 48 << 10},
                               {16, 8},
                               {41, 1},
                               {75, capability() / 10},
                               {76, capability() % 10},
                               {89, !setting("NO_PAGING")},
                               {97, 100 << 10}};
  return *value = values[int(attribute)], Success;
}

Status getPeerAttribute(int *value, PeerAttribute attribute, int device, int peer) {
  *value = attribute == PeerAttribute::AccessSupported && arePeers(device, peer);
  return device == peer ? InvalidDevice : Success;
}
Status getPointerAttributes(unsigned count, PointerAttribute *attributes, void **values,
                            const void *address) {
  if (count != 1)
    violate("the mock knows one attribute of a pointer");
  *static_cast<unsigned *>(*values) = 0;
  const Status status = getPointerAttribute(*values, *attributes, address);
  return status == InvalidValue ? Success : status;
}

Status retainPrimaryContext(opaque::Context **context, int device) {
  return isShutDown() ? Deinitialized : (*context = contextOf(device), Success);
}
Status getCurrentContext(opaque::Context **context) {
  return isShutDown() ? Deinitialized : (*context = currentContext(), Success);
}
Status getPriorityRange(int *least, int *greatest) {
  return inContext([&] { return *least = 0, *greatest = -5, Success; });
}

Status loadModule(opaque::Module **module, const void *code, unsigned optionCount,
                  JitOption *options, void **values) {
  constexpr uint32_t FatbinaryMagic = 0xba55ed50;
  const auto *image = static_cast<const uint32_t *>(code);
  if (*image != FatbinaryMagic)
    return loadPtx(module, static_cast<const char *>(code));
  if (const char *log = setting("REFUSE")) {
    const auto valueOf = [&](JitOption option) {
      return values[std::find(options, options + optionCount, option) - options];
    };
    std::snprintf(static_cast<char *>(valueOf(JitOption::ErrorLog)),
                  reinterpret_cast<size_t>(valueOf(JitOption::ErrorLogSize)), "%s", log);
    return UnsupportedPtxVersion;
  }
  constexpr size_t FirstEntryArchitecture = 11;
  std::printf("load sm_%u\n", image[FirstEntryArchitecture]);
  return createModule(module);
}
Status getLoadingMode(LoadingMode *mode) {
  return *mode = setting("EAGER") ? LoadingMode{1} : LoadingMode::Lazy, Success;
}
Status createLinker(unsigned, JitOption *, void **, Linker **linker) {
  return inContext([&] { return *linker = new Linker, Success; });
}
Status addToLinker(Linker *linker, LinkerInput, void *text, size_t size, const char *, unsigned,
                   JitOption *, void **) {
  if (const int time = setting("COMPILING", 0)) {
    std::ofstream("compiling") << text;
    std::this_thread::sleep_for(std::chrono::milliseconds(time));
  }
  linker->text.assign(static_cast<const char *>(text), size);
  return Success;
}
Status finishLinker(Linker *linker, void **code, size_t *size) {
  if (isShutDown())
    violate("the driver has shut down while it was compiling");
  *code = linker->text.data();
  *size = linker->text.size();
  return Success;
}
Status destroyLinker(Linker *linker) { return delete linker, Success; }
Status setFunctionAttribute(opaque::Function *function, FunctionAttribute, int value) {
  return inContext([&] { return function->maxDynamicShared = value, Success; });
}

Status launchWithAttributes(const LaunchConfig *config, opaque::Function *function,
                            void **arguments, void **extra) {
  const auto &[grid, block, sharedSize, stream, attributes, count] = *config;
  if (count == 1 && attributes->id == LaunchAttribute::Id::MayStartEarly && attributes->value[0] &&
      setting("SHOW_EARLY"))
    std::printf("early ");
  return launchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2], sharedSize,
                      stream, arguments, extra);
}

Status copy2D(const Copy2D *copy, opaque::Stream *stream) {
  countCall(__func__);
  // The documentation lets the driver refuse pitches that it did not choose.
  if ((copy->source.pitch | copy->destination.pitch) % 2 != 0)
    return InvalidValue;
  return inContext([&] { return enqueue(stream, {workOfCopy(*copy)}); });
}
Status setByteColumn(void *start, size_t pitch, unsigned char value, size_t width, size_t rows,
                     opaque::Stream *stream) {
  return set({start, pitch, value, 1, width, rows}, stream);
}
Status setWordColumn(void *start, size_t pitch, unsigned value, size_t width, size_t rows,
                     opaque::Stream *stream) {
  return set({start, pitch, value, 4, width, rows}, stream);
}

Status addKernelNode(opaque::GraphNode **node, opaque::Graph *graph,
                     opaque::GraphNode *const *dependencies, size_t count, const KernelCall *call) {
  return addNode(node, graph, {dependencies, count}, "kernel", [&] { return workOf(*call); });
}
Status addCopy3DNode(opaque::GraphNode **node, opaque::Graph *graph,
                     opaque::GraphNode *const *dependencies, size_t count, const Copy3D *copy,
                     opaque::Context *context) {
  if (context != currentContext() || copy->depth != 1)
    return InvalidValue;
  return addNode(node, graph, {dependencies, count}, "copy", [&] { return workOfCopy(*copy); });
}
Status addMemsetNode(opaque::GraphNode **node, opaque::Graph *graph,
                     opaque::GraphNode *const *dependencies, size_t count, const Memset *task,
                     opaque::Context *context) {
  if (context != currentContext())
    return InvalidValue;
  return addNode(node, graph, {dependencies, count}, "memset", [&] { return workOf(*task); });
}

} // namespace dpcxx::runtime::gpu::mock
