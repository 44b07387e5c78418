// A stand-in for libcuda.so.1 with one GPU. Memory is host memory, and launches are printed
// instead of run. It is as strict about contexts, limits and shutdown, and as lazy about copies, as
// the driver's documentation allows.
//   MOCK_CUDA_CAPABILITY  the GPU's architecture, such as 86; 0 for no GPU (default 90)
//   MOCK_CUDA_REFUSE      refuse every module, with this text as the log
//   MOCK_CUDA_GLOBAL_SIZE the size of each of a module's variables (default 1)
//   MOCK_CUDA_NO_PAGING   managed memory cannot move while a kernel runs, as under WSL
//   MOCK_CUDA_LONG_KERNEL the first kernel runs until someone waits for it, and says who did
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace {

enum Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  Deinitialized = 4,
  NoDevice = 100,
  InvalidImage = 200,
  InvalidContext = 201,
  UnsupportedPtxVersion = 222,
  NotReady = 600,
};

struct Stream {};
struct Event {
  std::chrono::steady_clock::time_point time;
  bool followsLongKernel = false;
};
struct Function {
  int maxDynamicShared = 48 << 10;
};

constexpr size_t TotalMemory = size_t{1} << 30;
int primaryContext, onlyObject;
thread_local void *currentContext;
std::atomic<bool> shutDown;

int capability() {
  const char *text = std::getenv("MOCK_CUDA_CAPABILITY");
  return text ? std::atoi(text) : 90;
}

/// Runs `action` if the driver is up and the thread has a context.
template <typename Action> Status inContext(Action action) {
  if (shutDown)
    return Deinitialized;
  return currentContext == &primaryContext ? action() : InvalidContext;
}

Status nothing() {
  return inContext([] { return Success; });
}

/// What all streams hold. It runs only when someone waits.
std::mutex pendingMutex;
auto &pending = *new std::vector<std::function<void()>>;

Status enqueue(const std::function<void()> &command) {
  const std::lock_guard lock(pendingMutex);
  return inContext([&] { return pending.push_back(command), Success; });
}

Status finish() {
  const std::lock_guard lock(pendingMutex);
  return inContext([] {
    for (const auto &command : pending)
      command();
    return pending.clear(), Success;
  });
}

/// The stream of the long kernel, while that runs.
std::atomic<const Stream *> heldStream;

Status finishAfter(bool needsLongKernel, const char *waiter) {
  if (needsLongKernel && heldStream.exchange(nullptr))
    std::printf("%s waits for the long kernel\n", waiter);
  return finish();
}

template <typename T> Status give(T *result, T value) {
  return inContext([&] {
    *result = value;
    return Success;
  });
}

Status allocate(void **result, size_t size) {
  if (size > TotalMemory)
    return OutOfMemory;
  if (heldStream)
    std::printf("allocate %zu\n", size);
  return inContext([&] { return posix_memalign(result, 256, size) ? OutOfMemory : Success; });
}

Status release(void *address) {
  const std::lock_guard lock(pendingMutex);
  return inContext([&] {
    if (!pending.empty() || heldStream)
      std::puts("memory freed while the device is busy");
    if (std::getenv("MOCK_CUDA_LONG_KERNEL"))
      std::puts("free");
    std::free(address);
    return Success;
  });
}

template <typename T>
Status setRows(char *start, size_t pitch, T value, size_t width, size_t rows) {
  if (reinterpret_cast<uintptr_t>(start) % sizeof(T) != 0 || pitch % sizeof(T) != 0)
    return InvalidValue;
  return enqueue([=] {
    for (size_t row = 0; row < rows; ++row)
      std::fill_n(reinterpret_cast<T *>(start + row * pitch), width, value);
  });
}

} // namespace

extern "C" {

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

Status cuDeviceGetCount(int *count) { return *count = 1, Success; }
Status cuDeviceGet(int *device, int ordinal) { return *device = ordinal, Success; }
Status cuDeviceGetName(char *name, int size, int) {
  return std::snprintf(name, size, "Mock GPU"), Success;
}
Status cuMemGetInfo_v2(size_t *available, size_t *total) {
  return *available = *total = TotalMemory, Success;
}
Status cuDeviceTotalMem_v2(size_t *size, int) { return *size = TotalMemory, Success; }
Status cuDeviceGetAttribute(int *value, int attribute, int) {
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
  return *value = values[attribute], Success;
}

Status cuDevicePrimaryCtxRetain(void **context, int) {
  return shutDown ? Deinitialized : (*context = &primaryContext, Success);
}
Status cuCtxGetCurrent(void **context) {
  return shutDown ? Deinitialized : (*context = currentContext, Success);
}
Status cuCtxSetCurrent(void *context) {
  return shutDown ? Deinitialized : (currentContext = context, Success);
}
Status cuCtxSynchronize() { return finishAfter(true, "the context"); }

Status cuModuleLoadDataEx(void **module, const uint32_t *image, unsigned optionCount,
                          const int *options, void **values) {
  constexpr uint32_t FatbinaryMagic = 0xba55ed50;
  constexpr int ErrorLog = 5, ErrorLogSize = 6;
  if (*image != FatbinaryMagic)
    return InvalidImage;
  if (const char *log = std::getenv("MOCK_CUDA_REFUSE")) {
    const auto valueOf = [&](int option) {
      return values[std::find(options, options + optionCount, option) - options];
    };
    std::snprintf(static_cast<char *>(valueOf(ErrorLog)),
                  reinterpret_cast<size_t>(valueOf(ErrorLogSize)), "%s", log);
    return UnsupportedPtxVersion;
  }
  constexpr size_t FirstEntryArchitecture = 11;
  std::printf("load sm_%u\n", image[FirstEntryArchitecture]);
  return give<void *>(module, &onlyObject);
}
Status cuModuleUnload(void *) { return nothing(); }
Status cuModuleGetFunction(Function **function, void *, const char *) {
  return give(function, new Function);
}
Status cuModuleGetGlobal_v2(void **, size_t *size, void *, const char *) {
  const char *text = std::getenv("MOCK_CUDA_GLOBAL_SIZE");
  return give<size_t>(size, text ? std::atoi(text) : 1);
}
Status cuFuncGetAttribute(int *value, int attribute, const Function *function) {
  return inContext([&] {
    return give(value, attribute == 0 ? 1024 : attribute == 8 ? function->maxDynamicShared : 0);
  });
}
Status cuFuncSetAttribute(Function *function, int, int value) {
  return inContext([&] { return give(&function->maxDynamicShared, value); });
}
Status cuLaunchKernel(const Function *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned x, unsigned y, unsigned z, int shared, Stream *stream,
                      void **arguments, void **) {
  return inContext([&] {
    if (gridY > 65535 || gridZ > 65535 || x * y * z > 1024 || z > 64 ||
        shared > function->maxDynamicShared)
      return InvalidValue;
    const auto *firstGroup = static_cast<const uint32_t *>(arguments[2]);
    std::printf("launch %ux%ux%u of %ux%ux%u from %u,%u shared %d\n", gridX, gridY, gridZ, x, y, z,
                firstGroup[0], firstGroup[1], shared);
    if (static std::atomic<bool> isLater;
        !isLater.exchange(true) && std::getenv("MOCK_CUDA_LONG_KERNEL"))
      heldStream = stream;
    return enqueue([] {});
  });
}

Status cuMemAlloc_v2(void **result, size_t size) { return allocate(result, size); }
Status cuMemAllocManaged(void **result, size_t size, unsigned) {
  if (std::getenv("MOCK_CUDA_NO_PAGING"))
    std::puts("managed memory that the host may not touch");
  return allocate(result, size);
}
Status cuMemHostAlloc(void **result, size_t size, unsigned) { return allocate(result, size); }
Status cuMemFree_v2(void *address) { return release(address); }
Status cuMemFreeHost(void *address) { return release(address); }
// There is no cuMemPrefetchAsync, which is only a hint.
Status cuMemAdvise(const void *address, size_t size, int advice, int device) {
  if ((reinterpret_cast<uintptr_t>(address) | size) % 4096 != 0)
    return InvalidValue;
  return inContext([&] { return std::printf("advice %d for %d\n", advice, device), Success; });
}
Status cuMemcpyAsync(void *destination, const void *source, size_t size, void *) {
  return enqueue([=] { std::memcpy(destination, source, size); });
}
Status cuMemsetD8Async(char *start, uint8_t value, size_t count, void *) {
  return setRows(start, 0, value, count, 1);
}
Status cuMemsetD32Async(char *start, uint32_t value, size_t count, void *) {
  return setRows(start, 0, value, count, 1);
}
Status cuMemsetD2D8Async(char *start, size_t pitch, uint8_t value, size_t width, size_t rows,
                         void *) {
  return setRows(start, pitch, value, width, rows);
}
Status cuMemsetD2D32Async(char *start, size_t pitch, uint32_t value, size_t width, size_t rows,
                          void *) {
  return setRows(start, pitch, value, width, rows);
}

Status cuStreamCreate(Stream **stream, unsigned) { return give(stream, new Stream); }
Status cuStreamDestroy_v2(Stream *stream) { return delete stream, nothing(); }
Status cuStreamQuery(Stream *stream) {
  const std::lock_guard lock(pendingMutex);
  return inContext([&] { return stream == heldStream || !pending.empty() ? NotReady : Success; });
}
Status cuStreamSynchronize(Stream *stream) {
  return finishAfter(stream == heldStream, "its queue");
}
Status cuStreamWaitEvent(void *, Event *, unsigned) { return nothing(); }
Status cuEventCreate(Event **event, unsigned) { return give(event, new Event); }
Status cuEventDestroy_v2(Event *event) {
  if (nothing() == InvalidContext)
    std::puts("event destroyed outside its context");
  return delete event, Success;
}
Status cuEventRecord(Event *event, Stream *stream) {
  return give(event, {std::chrono::steady_clock::now(), stream == heldStream});
}
Status cuEventQuery(Event *event) {
  return event->followsLongKernel && heldStream ? NotReady : finish();
}
Status cuEventSynchronize(Event *event) {
  return finishAfter(event->followsLongKernel, "an event");
}
Status cuEventElapsedTime(float *milliseconds, const Event *start, const Event *end) {
  return inContext([&] {
    return give(milliseconds,
                std::chrono::duration<float, std::milli>(end->time - start->time).count());
  });
}
}
