// The part of the CUDA driver API that the runtime uses, declared here so that it builds without
// the toolkit. Device addresses are pointers: unified addressing is required.
#pragma once

#include "runtime/src/backends/backend.hpp"

#include <cstddef>
#include <string>

// The driver's own tags, so that native handles have the types that users expect.
struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;
struct CUevent_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;

namespace dpcxx::runtime::cuda {

enum class Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  Deinitialized = 4,
  NotReady = 600,
  LaunchOutOfResources = 701,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  NotSupported = 801,
};

enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockSizeX = 2,
  MaxBlockSizeY = 3,
  MaxBlockSizeZ = 4,
  SharedMemoryPerBlock = 8,
  ClockKilohertz = 13,
  MultiprocessorCount = 16,
  ComputeMode = 20,
  EccEnabled = 32,
  PciBus = 33,
  PciSlot = 34,
  MemoryClockKilohertz = 36,
  MemoryBusWidth = 37,
  L2CacheSize = 38,
  UnifiedAddressing = 41,
  PciDomain = 50,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  HostNativeAtomics = 86,
  ConcurrentManagedAccess = 89,
  SharedMemoryPerBlockOptIn = 97,
  PciDeviceAndVendor = 139,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  StaticSharedSize = 1,
  LocalSize = 3,
  MaxDynamicSharedSize = 8,
};

enum class Limit : int { PrintfFifoSize = 1 };

enum class JitOption : int { ErrorLog = 5, ErrorLogSize = 6 };

enum class Advice : int {
  SetPreferredLocation = 3,
  UnsetPreferredLocation = 4,
  SetAccessedBy = 5,
  UnsetAccessedBy = 6
};

enum class PeerAttribute : int { AccessSupported = 2, NativeAtomics = 3 };
enum class PointerAttribute : int { MemoryType = 2 };
enum class MemoryType : int { Host = 1, Unified = 4 };

/// One side of a copy. The driver reads the address that `type` names.
struct CopySide2D {
  size_t x = 0, y = 0;
  MemoryType type;
  const void *host, *device, *array = nullptr;
  size_t pitch;
};
struct Copy2D {
  CopySide2D source, destination;
  size_t width, height;
};

struct CopySide3D {
  size_t x = 0, y = 0, z = 0, level = 0;
  MemoryType type;
  const void *host, *device, *array = nullptr, *reserved = nullptr;
  size_t pitch, height;
};
struct Copy3D {
  CopySide3D source, destination;
  size_t width, height, depth;
};

/// `width` counts elements.
struct Memset {
  void *destination;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

struct KernelCall {
  CUfunc_st *function;
  unsigned grid[3], block[3], sharedSize;
  void **arguments, **extra = nullptr;
};

inline constexpr int ComputeModeProhibited = 2, HostDevice = -1;
inline constexpr unsigned StreamNonBlocking = 1, EventDisableTiming = 2, MemoryAttachGlobal = 1,
                          HostMemoryPortable = 1, HostMemoryMapped = 2;

/// Calls `X(member, exported name, parameters...)` for each function.
#define DPCXX_CUDA_FUNCTIONS(X)                                                                    \
  X(init, cuInit, unsigned)                                                                        \
  X(getVersion, cuDriverGetVersion, int *)                                                         \
  X(getErrorName, cuGetErrorName, Status, const char **)                                           \
  X(getErrorString, cuGetErrorString, Status, const char **)                                       \
  X(getDeviceCount, cuDeviceGetCount, int *)                                                       \
  X(getDevice, cuDeviceGet, int *, int)                                                            \
  X(getDeviceName, cuDeviceGetName, char *, int, int)                                              \
  X(getDeviceAttribute, cuDeviceGetAttribute, int *, DeviceAttribute, int)                         \
  X(getFreeMemory, cuMemGetInfo_v2, size_t *, size_t *)                                            \
  X(getTotalMemory, cuDeviceTotalMem_v2, size_t *, int)                                            \
  X(retainPrimaryContext, cuDevicePrimaryCtxRetain, CUctx_st **, int)                              \
  X(getCurrentContext, cuCtxGetCurrent, CUctx_st **)                                               \
  X(setCurrentContext, cuCtxSetCurrent, CUctx_st *)                                                \
  X(finishContext, cuCtxSynchronize, void)                                                         \
  X(loadModule, cuModuleLoadDataEx, CUmod_st **, const void *, unsigned, JitOption *, void **)     \
  X(unloadModule, cuModuleUnload, CUmod_st *)                                                      \
  X(getFunction, cuModuleGetFunction, CUfunc_st **, CUmod_st *, const char *)                      \
  X(getGlobal, cuModuleGetGlobal_v2, void **, size_t *, CUmod_st *, const char *)                  \
  X(getFunctionAttribute, cuFuncGetAttribute, int *, FunctionAttribute, CUfunc_st *)               \
  X(setFunctionAttribute, cuFuncSetAttribute, CUfunc_st *, FunctionAttribute, int)                 \
  X(launchKernel, cuLaunchKernel, CUfunc_st *, unsigned, unsigned, unsigned, unsigned, unsigned,   \
    unsigned, unsigned, CUstream_st *, void **, void **)                                           \
  X(allocateDevice, cuMemAlloc_v2, void **, size_t)                                                \
  X(allocateManaged, cuMemAllocManaged, void **, size_t, unsigned)                                 \
  X(allocateHost, cuMemHostAlloc, void **, size_t, unsigned)                                       \
  X(freeDevice, cuMemFree_v2, void *)                                                              \
  X(freeHost, cuMemFreeHost, void *)                                                               \
  X(copy, cuMemcpyAsync, void *, const void *, size_t, CUstream_st *)                              \
  X(setBytes, cuMemsetD8Async, void *, unsigned char, size_t, CUstream_st *)                       \
  X(setWords, cuMemsetD32Async, void *, unsigned, size_t, CUstream_st *)                           \
  X(setByteColumn, cuMemsetD2D8Async, void *, size_t, unsigned char, size_t, size_t,               \
    CUstream_st *)                                                                                 \
  X(setWordColumn, cuMemsetD2D32Async, void *, size_t, unsigned, size_t, size_t, CUstream_st *)    \
  X(copyRows, cuMemcpy2DAsync_v2, const Copy2D *, CUstream_st *)                                   \
  X(getPointerAttribute, cuPointerGetAttribute, void *, PointerAttribute, const void *)            \
  X(getPeerAttribute, cuDeviceGetP2PAttribute, int *, PeerAttribute, int, int)                     \
  X(enablePeerAccess, cuCtxEnablePeerAccess, CUctx_st *, unsigned)                                 \
  X(disablePeerAccess, cuCtxDisablePeerAccess, CUctx_st *)                                         \
  X(getPriorityRange, cuCtxGetStreamPriorityRange, int *, int *)                                   \
  X(createStream, cuStreamCreateWithPriority, CUstream_st **, unsigned, int)                       \
  X(destroyStream, cuStreamDestroy_v2, CUstream_st *)                                              \
  X(queryStream, cuStreamQuery, CUstream_st *)                                                     \
  X(finishStream, cuStreamSynchronize, CUstream_st *)                                              \
  X(streamWaitEvent, cuStreamWaitEvent, CUstream_st *, CUevent_st *, unsigned)                     \
  X(createEvent, cuEventCreate, CUevent_st **, unsigned)                                           \
  X(destroyEvent, cuEventDestroy_v2, CUevent_st *)                                                 \
  X(recordEvent, cuEventRecord, CUevent_st *, CUstream_st *)                                       \
  X(queryEvent, cuEventQuery, CUevent_st *)                                                        \
  X(waitForEvent, cuEventSynchronize, CUevent_st *)                                                \
  X(getElapsedTime, cuEventElapsedTime, float *, CUevent_st *, CUevent_st *)

/// Those that we can do without. Where the driver lacks one, it returns `Status::NotSupported`.
#define DPCXX_CUDA_HINTS(X)                                                                        \
  X(getLimit, cuCtxGetLimit, size_t *, Limit)                                                      \
  X(setLimit, cuCtxSetLimit, Limit, size_t)                                                        \
  X(getOccupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, CUfunc_st *, int, size_t)    \
  X(launchCooperative, cuLaunchCooperativeKernel, CUfunc_st *, unsigned, unsigned, unsigned,       \
    unsigned, unsigned, unsigned, unsigned, CUstream_st *, void **)                                \
  X(prefetch, cuMemPrefetchAsync, const void *, size_t, int, CUstream_st *)                        \
  X(advise, cuMemAdvise, const void *, size_t, Advice, int)                                        \
  X(pinMemory, cuMemHostRegister_v2, void *, size_t, unsigned)                                     \
  X(unpinMemory, cuMemHostUnregister, void *)                                                      \
  X(createGraph, cuGraphCreate, CUgraph_st **, unsigned)                                           \
  X(destroyGraph, cuGraphDestroy, CUgraph_st *)                                                    \
  X(addEmptyNode, cuGraphAddEmptyNode, CUgraphNode_st **, CUgraph_st *, CUgraphNode_st *const *,   \
    size_t)                                                                                        \
  X(addKernelNode, cuGraphAddKernelNode, CUgraphNode_st **, CUgraph_st *, CUgraphNode_st *const *, \
    size_t, const KernelCall *)                                                                    \
  X(addCopyNode, cuGraphAddMemcpyNode, CUgraphNode_st **, CUgraph_st *, CUgraphNode_st *const *,   \
    size_t, const Copy3D *, CUctx_st *)                                                            \
  X(addMemsetNode, cuGraphAddMemsetNode, CUgraphNode_st **, CUgraph_st *, CUgraphNode_st *const *, \
    size_t, const Memset *, CUctx_st *)                                                            \
  X(instantiateGraph, cuGraphInstantiateWithFlags, CUgraphExec_st **, CUgraph_st *,                \
    unsigned long long)                                                                            \
  X(updateInstance, cuGraphExecUpdate, CUgraphExec_st *, CUgraph_st *, CUgraphNode_st **, int *)   \
  X(launchInstance, cuGraphLaunch, CUgraphExec_st *, CUstream_st *)                                \
  X(destroyInstance, cuGraphExecDestroy, CUgraphExec_st *)

struct Driver {
#define DPCXX_DECLARE_FUNCTION(member, name, ...) Status (*member)(__VA_ARGS__);
  DPCXX_CUDA_FUNCTIONS(DPCXX_DECLARE_FUNCTION)
  DPCXX_CUDA_HINTS(DPCXX_DECLARE_FUNCTION)
#undef DPCXX_DECLARE_FUNCTION
};

/// Valid once `loadDriver` has returned.
extern Driver driver;

/// To be called as the runtime is loaded. It opens the driver, which takes 2 ms and does not start
/// it. The exit handlers that opening registers are then older than the program's static objects,
/// and those that starting registers are ignored. False if the program had the driver open already.
bool keepDriverUntilExit();

/// Opens and initialises the driver. Throws the reason if it cannot.
void loadDriver();

/// The newest CUDA version that the driver supports, such as "13.0".
std::string driverVersion();

/// Such as "CUDA_ERROR_INVALID_PTX (a PTX JIT compilation failed)".
std::string describe(Status);

[[noreturn]] void fail(Status, const char *action);

/// A driver that the program started before we did may shut down before static objects die. Waiting
/// and releasing then have nothing to do, and are no error.
inline bool succeeded(Status status) {
  return status == Status::Success || status == Status::Deinitialized;
}

/// `action` completes "CUDA could not ...".
inline void check(Status status, const char *action) {
  if (!succeeded(status))
    fail(status, action);
}

/// For work whose result would be missed: a driver that has shut down is an error too.
inline void require(Status status, const char *action) {
  if (status != Status::Success)
    fail(status, action);
}

} // namespace dpcxx::runtime::cuda
