// The mock's devices, contexts and modules.
#include "tests/mocks/gpu/machine.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

struct dpcxx::runtime::gpu::opaque::Module {
  opaque::Context *context;
  std::string note;
  unsigned maxThreads;
};

namespace dpcxx::runtime::gpu::mock {
namespace {

auto &contexts = *new std::array<opaque::Context, 8>;
auto &calls = *new std::map<std::string, size_t>;
auto &modules = *new std::deque<opaque::Module>;
auto &functions = *new std::deque<opaque::Function>;
thread_local opaque::Context *current;
std::atomic<bool> shutDown;

template <typename T> Status give(T *result, T value) {
  return inContext([&] { return *result = value, Success; });
}

} // namespace

extern "C" const MockGpu mockGpu = {
    .calls =
        [](const char *name) {
          const std::lock_guard lock(machineMutex());
          return calls[name];
        },
    .priority =
        [](const void *stream) { return static_cast<const opaque::Stream *>(stream)->priority; },
    .hasPeer = [](int device,
                  int peer) { return contextOf(device)->peers.contains(contextOf(peer)); },
    .swapDevice =
        [](int device) {
          const opaque::Context *const before =
              std::exchange(current, device < 0 ? nullptr : contextOf(device));
          return before ? deviceOf(before) : -1;
        }};

std::recursive_mutex &machineMutex() {
  static auto &mutex = *new std::recursive_mutex;
  return mutex;
}

const char *setting(const char *name) {
  return std::getenv((SettingPrefix + std::string(name)).c_str());
}
int setting(const char *name, int otherwise) {
  const char *text = setting(name);
  return text ? std::atoi(text) : otherwise;
}

opaque::Context *contextOf(int device) { return &contexts.at(device); }
int deviceOf(const opaque::Context *context) { return static_cast<int>(context - contexts.data()); }
opaque::Context *currentContext() {
  return current || !StartsOnFirstDevice ? current : contextOf(0);
}
void start() {
  std::atexit([] { shutDown = true; });
}
bool isShutDown() { return shutDown; }

void countCall(const char *name) {
  const std::lock_guard lock(machineMutex());
  ++calls[name];
}

void violate(const char *rule) {
  std::fprintf(stderr, "mock driver: %s\n", rule);
  std::abort();
}

Work workOf(const KernelCall &call) {
  const auto &[function, grid, block, shared, arguments, extra] = call;
  if (function->context != currentContext() || !isWithinLimits(call) || grid[1] > 65535 ||
      grid[2] > 65535 || call.threads() > function->maxThreads ||
      shared > function->maxDynamicShared)
    return nullptr;
  if (function->callsHost)
    return
        [closure = *static_cast<const MockGpuCall *>(arguments[0])] { closure.function(closure); };
  const auto *firstGroup = static_cast<const uint32_t *>(arguments[2]);
  std::printf("launch %ux%ux%u of %ux%ux%u from %u,%u shared %u%s\n", grid[0], grid[1], grid[2],
              block[0], block[1], block[2], firstGroup[0], firstGroup[1], shared,
              function->note.c_str());
  return [] {};
}

Status getErrorString(Status, const char **text) { return *text = "mock", Success; }
Status getDeviceCount(int *count) { return *count = setting("DEVICES", 1), Success; }
Status getDevice(int *device, int ordinal) { return *device = ordinal, Success; }
Status getDeviceName(char *name, int size, int) {
  return std::snprintf(name, size, "Mock GPU"), Success;
}
Status getFreeMemory(size_t *available, size_t *total) {
  return *available = *total = TotalMemory, Success;
}
Status getTotalMemory(size_t *size, int) { return *size = TotalMemory, Success; }

Status setCurrentContext(opaque::Context *context) {
  return shutDown ? Deinitialized : (current = context, Success);
}
Status enablePeerAccess(opaque::Context *peer, unsigned) {
  return inContext([&] {
    if (!arePeers(deviceOf(currentContext()), deviceOf(peer)))
      return PeerAccessUnsupported;
    return currentContext()->peers.insert(peer).second ? Success : PeerAccessAlreadyEnabled;
  });
}
Status disablePeerAccess(opaque::Context *peer) {
  return inContext(
      [&] { return currentContext()->peers.erase(peer) != 0 ? Success : PeerAccessNotEnabled; });
}

Status createModule(opaque::Module **module, const std::string &note, bool isBounded) {
  const unsigned maxThreads = isBounded ? 1024 : setting("MAX_THREADS", 1024);
  return inContext(
      [&] { return *module = &modules.emplace_back(currentContext(), note, maxThreads), Success; });
}
Status unloadModule(opaque::Module *) {
  return inContext([] { return Success; });
}
Status getFunction(opaque::Function **function, opaque::Module *module, const char *name) {
  return inContext([&] {
    *function = &functions.emplace_back(opaque::Function{
        module->context, name == std::string("call"), module->note, module->maxThreads});
    return module->context == currentContext() ? Success : InvalidHandle;
  });
}
Status getGlobal(void **address, size_t *size, opaque::Module *, const char *name) {
  if (std::string_view(name).ends_with("_waits"))
    violate("a variable is looked up that may be missing, which a sanitizer reports");
  // HIP then succeeds without an answer.
  if (!address)
    violate("the size of a variable is asked without its address");
  return give<size_t>(size, setting("GLOBAL_SIZE", 1));
}
Status getFunctionAttribute(int *value, FunctionAttribute attribute, opaque::Function *function) {
  return inContext([&] {
    return give<int>(
        value, attribute == FunctionAttribute::MaxThreadsPerBlock     ? function->maxThreads
               : attribute == FunctionAttribute::MaxDynamicSharedSize ? function->maxDynamicShared
                                                                      : 0);
  });
}
Status launchKernel(opaque::Function *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                    unsigned x, unsigned y, unsigned z, unsigned shared, opaque::Stream *stream,
                    void **arguments, void **) {
  countCall(__func__);
  return inContext([&] {
    const bool isLong = calls["launchKernel"] == 1 && setting("LONG_KERNEL");
    return enqueue(
        stream, {workOf(KernelCall{function, {gridX, gridY, gridZ}, {x, y, z}, shared, arguments}),
                 {},
                 isLong});
  });
}

} // namespace dpcxx::runtime::gpu::mock
