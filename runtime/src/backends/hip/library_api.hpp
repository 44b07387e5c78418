// The part of the HIP runtime API that we use, declared here so that the runtime builds without
// ROCm. It is the same in ROCm 6 and 7, except where a comment says so.
#pragma once

#include "runtime/src/backends/gpu/driver.hpp"

#include <cstddef>

namespace dpcxx::runtime::hip {

using namespace gpu;

inline constexpr Status InvalidPitch{12};

enum class DeviceAttribute : int {
  EccEnabled = 0,
  ClockKilohertz = 5,
  ConcurrentManagedAccess = 9,
  CooperativeLaunch = 10,
  HostNativeAtomics = 15,
  L2CacheSize = 19,
  MaxBlockSizeX = 26,
  MaxBlockSizeY = 27,
  MaxBlockSizeZ = 28,
  MaxThreadsPerBlock = 56,
  MemoryBusWidth = 59,
  MemoryClockKilohertz = 60,
  MultiprocessorCount = 63,
  PciBus = 67,
  PciSlot = 68,
  PciDomain = 69,
  SharedMemoryPerBlock = 74,
  WarpSize = 87,
  WallClockKilohertz = 10017,
};

enum class PeerAttribute : int { AccessSupported = 1, NativeAtomics = 2 };
enum class CopyKind : int { ByAddress = 4 };

/// No attribute gives the target ID, which is all that we read of this.
struct alignas(8) PropertyBlock {
  char before[1160];
  char targetId[256];
  char after[56];
};

struct KernelNode {
  unsigned block[3];
  void **extra = nullptr;
  void *function;
  unsigned grid[3];
  void **arguments;
  unsigned sharedSize;
};

/// As ROCm 6 lays it out. ROCm 7's manual gives the layout of `Memset` instead.
struct MemsetNode {
  void *destination;
  unsigned elementSize;
  size_t height, pitch;
  unsigned value;
  size_t width;
};

/// The library's own functions. Of the base, only those in `DPCXX_HIP_COMMON_*` are set.
struct Library : Driver {
  Function<unsigned> init;
  Function<int *> getVersion;
  Function<> takeLastError;
  Function<int *> getCurrentDevice;
  Function<int> setCurrentDevice;
  Function<int *, DeviceAttribute, int> getDeviceAttribute;
  Function<PropertyBlock *, int> getProperties;
  Function<int *, PeerAttribute, int, int> getPeerAttribute;
  Function<int, unsigned> enablePeerDevice;
  Function<int> disablePeerDevice;
  Function<opaque::Module **, const void *> loadModule;
  Function<void *, const void *, size_t, CopyKind, opaque::Stream *> copy1D;
  Function<void *, size_t, const void *, size_t, size_t, size_t, CopyKind, opaque::Stream *> copy2D;
  Function<void *, unsigned char, size_t, opaque::Stream *> setBytes;
  Function<void *, unsigned, size_t, opaque::Stream *> setWords;
  Function<void *, size_t, int, size_t, size_t, opaque::Stream *> setByteRows;
  Function<opaque::Context **, int> retainNativeContext;
  AddNode<const KernelNode *> addNativeKernelNode;
  AddNode<void *, const void *, size_t, CopyKind> addCopy1DNode;
  AddNode<const MemsetNode *> addNativeMemsetNode;
};

// Each calls `X(member, exported name)`. We can do without the hints.
#define DPCXX_HIP_COMMON_FUNCTIONS(X)                                                              \
  X(getErrorName, hipDrvGetErrorName)                                                              \
  X(getErrorString, hipDrvGetErrorString)                                                          \
  X(getDeviceCount, hipGetDeviceCount)                                                             \
  X(getDevice, hipDeviceGet)                                                                       \
  X(getDeviceName, hipDeviceGetName)                                                               \
  X(getTotalMemory, hipDeviceTotalMem)                                                             \
  X(finishContext, hipDeviceSynchronize)                                                           \
  X(getFreeMemory, hipMemGetInfo)                                                                  \
  X(unloadModule, hipModuleUnload)                                                                 \
  X(getFunction, hipModuleGetFunction)                                                             \
  X(getGlobal, hipModuleGetGlobal)                                                                 \
  X(getFunctionAttribute, hipFuncGetAttribute)                                                     \
  X(launchKernel, hipModuleLaunchKernel)                                                           \
  X(allocateDevice, hipMalloc)                                                                     \
  X(allocateManaged, hipMallocManaged)                                                             \
  X(allocateHost, hipHostMalloc)                                                                   \
  X(freeDevice, hipFree)                                                                           \
  X(freeHost, hipHostFree)                                                                         \
  X(getPointerAttribute, hipPointerGetAttribute)                                                   \
  X(getPriorityRange, hipDeviceGetStreamPriorityRange)                                             \
  X(createStream, hipStreamCreateWithPriority)                                                     \
  X(destroyStream, hipStreamDestroy)                                                               \
  X(queryStream, hipStreamQuery)                                                                   \
  X(finishStream, hipStreamSynchronize)                                                            \
  X(streamWaitEvent, hipStreamWaitEvent)                                                           \
  X(createEvent, hipEventCreateWithFlags)                                                          \
  X(destroyEvent, hipEventDestroy)                                                                 \
  X(recordEvent, hipEventRecord)                                                                   \
  X(queryEvent, hipEventQuery)                                                                     \
  X(waitForEvent, hipEventSynchronize)                                                             \
  X(getElapsedTime, hipEventElapsedTime)

#define DPCXX_HIP_COMMON_HINTS(X)                                                                  \
  X(getOccupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)                              \
  X(launchCooperative, hipModuleLaunchCooperativeKernel)                                           \
  X(prefetch, hipMemPrefetchAsync)                                                                 \
  X(advise, hipMemAdvise)                                                                          \
  X(pinMemory, hipHostRegister)                                                                    \
  X(unpinMemory, hipHostUnregister)                                                                \
  X(createGraph, hipGraphCreate)                                                                   \
  X(destroyGraph, hipGraphDestroy)                                                                 \
  X(addEmptyNode, hipGraphAddEmptyNode)                                                            \
  X(instantiateGraph, hipGraphInstantiateWithFlags)                                                \
  X(launchInstance, hipGraphLaunch)                                                                \
  X(destroyInstance, hipGraphExecDestroy)

#define DPCXX_HIP_OWN_FUNCTIONS(X)                                                                 \
  X(init, hipInit)                                                                                 \
  X(getVersion, hipRuntimeGetVersion)                                                              \
  X(takeLastError, hipGetLastError)                                                                \
  X(getCurrentDevice, hipGetDevice)                                                                \
  X(setCurrentDevice, hipSetDevice)                                                                \
  X(getDeviceAttribute, hipDeviceGetAttribute)                                                     \
  X(getProperties, hipGetDevicePropertiesR0600)                                                    \
  X(getPeerAttribute, hipDeviceGetP2PAttribute)                                                    \
  X(enablePeerDevice, hipDeviceEnablePeerAccess)                                                   \
  X(disablePeerDevice, hipDeviceDisablePeerAccess)                                                 \
  X(loadModule, hipModuleLoadData)                                                                 \
  X(copy1D, hipMemcpyAsync)                                                                        \
  X(copy2D, hipMemcpy2DAsync)                                                                      \
  X(setBytes, hipMemsetD8Async)                                                                    \
  X(setWords, hipMemsetD32Async)                                                                   \
  X(setByteRows, hipMemset2DAsync)

#define DPCXX_HIP_OWN_HINTS(X)                                                                     \
  X(retainNativeContext, hipDevicePrimaryCtxRetain)                                                \
  X(addNativeKernelNode, hipGraphAddKernelNode)                                                    \
  X(addCopy1DNode, hipGraphAddMemcpyNode1D)                                                        \
  X(addNativeMemsetNode, hipGraphAddMemsetNode)

#define DPCXX_HIP_FUNCTIONS(X) DPCXX_HIP_COMMON_FUNCTIONS(X) DPCXX_HIP_OWN_FUNCTIONS(X)
#define DPCXX_HIP_HINTS(X) DPCXX_HIP_COMMON_HINTS(X) DPCXX_HIP_OWN_HINTS(X)

} // namespace dpcxx::runtime::hip
