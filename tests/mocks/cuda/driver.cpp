// The mock's devices, contexts and modules.
#include "tests/mocks/cuda/machine.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

struct CUmod_st {
  CUctx_st *context;
};

struct CUfunc_st {
  CUctx_st *context;
  bool callsHost;
  unsigned maxDynamicShared = 48 << 10;
};

namespace dpcxx::runtime::cuda {
namespace {

auto &contexts = *new std::array<CUctx_st, 8>;
auto &calls = *new std::map<std::string, size_t>;
auto &modules = *new std::deque<CUmod_st>;
auto &functions = *new std::deque<CUfunc_st>;
thread_local CUctx_st *current;
std::atomic<bool> shutDown;

int setting(const char *name, int otherwise) {
  const char *text = std::getenv(name);
  return text ? std::atoi(text) : otherwise;
}

int capability() { return setting("MOCK_CUDA_CAPABILITY", 90); }
bool arePeers(ptrdiff_t device, ptrdiff_t other) { return device + other == 1; }

template <typename T> Status give(T *result, T value) {
  return inContext([&] { return *result = value, Success; });
}

} // namespace

std::recursive_mutex &machineMutex() {
  static auto &mutex = *new std::recursive_mutex;
  return mutex;
}

CUctx_st *currentContext() { return current; }
bool isShutDown() { return shutDown; }

void countCall(const char *name) {
  const std::lock_guard lock(machineMutex());
  ++calls[name];
}

void violate(const char *rule) {
  std::fprintf(stderr, "mock CUDA: %s\n", rule);
  std::abort();
}

Work workOf(const KernelCall &call) {
  const auto &[function, grid, block, shared, arguments, extra] = call;
  if (function->context != current || grid[1] > 65535 || grid[2] > 65535 ||
      block[0] * block[1] * block[2] > 1024 || block[2] > 64 || shared > function->maxDynamicShared)
    return nullptr;
  if (function->callsHost)
    return
        [closure = *static_cast<const MockCudaCall *>(arguments[0])] { closure.function(closure); };
  const auto *firstGroup = static_cast<const uint32_t *>(arguments[2]);
  std::printf("launch %ux%ux%u of %ux%ux%u from %u,%u shared %u\n", grid[0], grid[1], grid[2],
              block[0], block[1], block[2], firstGroup[0], firstGroup[1], shared);
  return [] {};
}

extern "C" {

size_t mockCudaCalls(const char *name) {
  const std::lock_guard lock(machineMutex());
  return calls[name];
}
bool mockCudaHasPeer(int device, int peer) {
  return contexts.at(device).peers.contains(&contexts.at(peer));
}
CUctx_st *mockCudaSwapContext(CUctx_st *context) { return std::exchange(current, context); }

Status cuInit(unsigned) {
  // As in the real driver. It would run before the destructors of older static objects.
  std::atexit([] { shutDown = true; });
  return capability() ? Success : NoDevice;
}
Status cuDriverGetVersion(int *version) { return *version = 11020, Success; }
Status cuGetErrorName(Status status, const char **name) {
  *name = status == UnsupportedPtxVersion ? "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"
          : status == NoDevice            ? "CUDA_ERROR_NO_DEVICE"
                                          : nullptr;
  return *name ? Success : InvalidValue;
}
Status cuGetErrorString(Status, const char **text) { return *text = "mock", Success; }

Status cuDeviceGetCount(int *count) { return *count = setting("MOCK_CUDA_DEVICES", 1), Success; }
Status cuDeviceGet(int *device, int ordinal) { return *device = ordinal, Success; }
Status cuDeviceGetName(char *name, int size, int) {
  return std::snprintf(name, size, "Mock GPU"), Success;
}
Status cuMemGetInfo_v2(size_t *available, size_t *total) {
  return *available = *total = TotalMemory, Success;
}
Status cuDeviceTotalMem_v2(size_t *size, int) { return *size = TotalMemory, Success; }
Status cuDeviceGetAttribute(int *value, DeviceAttribute attribute, int) {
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
                               {89, !std::getenv("MOCK_CUDA_NO_PAGING")},
                               {97, 100 << 10}};
  return *value = values[int(attribute)], Success;
}

Status cuDeviceGetP2PAttribute(int *value, PeerAttribute attribute, int device, int peer) {
  *value = attribute == PeerAttribute::AccessSupported && arePeers(device, peer);
  return device == peer ? InvalidDevice : Success;
}

Status cuDevicePrimaryCtxRetain(CUctx_st **context, int device) {
  return shutDown ? Deinitialized : (*context = &contexts.at(device), Success);
}
Status cuCtxGetCurrent(CUctx_st **context) {
  return shutDown ? Deinitialized : (*context = current, Success);
}
Status cuCtxSetCurrent(CUctx_st *context) {
  return shutDown ? Deinitialized : (current = context, Success);
}
Status cuCtxEnablePeerAccess(CUctx_st *peer, unsigned) {
  return inContext([&] {
    if (!arePeers(current - contexts.data(), peer - contexts.data()))
      return PeerAccessUnsupported;
    return current->peers.insert(peer).second ? Success : PeerAccessAlreadyEnabled;
  });
}
Status cuCtxDisablePeerAccess(CUctx_st *peer) {
  return inContext(
      [&] { return current->peers.erase(peer) != 0 ? Success : PeerAccessNotEnabled; });
}

Status cuModuleLoadDataEx(CUmod_st **module, const void *code, unsigned optionCount,
                          JitOption *options, void **values) {
  constexpr uint32_t FatbinaryMagic = 0xba55ed50;
  const auto *image = static_cast<const uint32_t *>(code);
  if (*image != FatbinaryMagic)
    return InvalidImage;
  if (const char *log = std::getenv("MOCK_CUDA_REFUSE")) {
    const auto valueOf = [&](JitOption option) {
      return values[std::find(options, options + optionCount, option) - options];
    };
    std::snprintf(static_cast<char *>(valueOf(JitOption::ErrorLog)),
                  reinterpret_cast<size_t>(valueOf(JitOption::ErrorLogSize)), "%s", log);
    return UnsupportedPtxVersion;
  }
  constexpr size_t FirstEntryArchitecture = 11;
  std::printf("load sm_%u\n", image[FirstEntryArchitecture]);
  return inContext([&] { return *module = &modules.emplace_back(CUmod_st{current}), Success; });
}
Status cuModuleUnload(CUmod_st *) {
  return inContext([] { return Success; });
}
Status cuModuleGetFunction(CUfunc_st **function, CUmod_st *module, const char *name) {
  return inContext([&] {
    *function = &functions.emplace_back(CUfunc_st{module->context, name == std::string("call")});
    return module->context == current ? Success : InvalidHandle;
  });
}
Status cuModuleGetGlobal_v2(void **, size_t *size, CUmod_st *, const char *) {
  return give<size_t>(size, setting("MOCK_CUDA_GLOBAL_SIZE", 1));
}
Status cuFuncGetAttribute(int *value, FunctionAttribute attribute, CUfunc_st *function) {
  return inContext([&] {
    return give<int>(value, attribute == FunctionAttribute::MaxThreadsPerBlock ? 1024
                            : attribute == FunctionAttribute::MaxDynamicSharedSize
                                ? function->maxDynamicShared
                                : 0);
  });
}
Status cuFuncSetAttribute(CUfunc_st *function, FunctionAttribute, int value) {
  return inContext([&] { return give<unsigned>(&function->maxDynamicShared, value); });
}
Status cuLaunchKernel(CUfunc_st *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned x, unsigned y, unsigned z, unsigned shared, CUstream_st *stream,
                      void **arguments, void **) {
  countCall(__func__);
  return inContext([&] {
    const bool isLong = calls["cuLaunchKernel"] == 1 && std::getenv("MOCK_CUDA_LONG_KERNEL");
    return enqueue(
        stream, {workOf(KernelCall{function, {gridX, gridY, gridZ}, {x, y, z}, shared, arguments}),
                 {},
                 isLong});
  });
}
}

} // namespace dpcxx::runtime::cuda
