// The part of the CUDA driver API that the runtime uses, declared here so that it builds without
// the toolkit. Device addresses are pointers: unified addressing is required.
#pragma once

#include "runtime/src/backends/gpu/driver.hpp"

#include <cstddef>
#include <string>

namespace dpcxx::runtime::cuda {

using namespace gpu;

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

enum class Limit : int { PrintfFifoSize = 1 };
enum class LoadingMode : int { Lazy = 2 };

enum class JitOption : int { ErrorLog = 5, ErrorLogSize = 6 };
enum class LinkerInput : int { Ptx = 1 };
struct Linker;

enum class PeerAttribute : int { AccessSupported = 2, NativeAtomics = 3 };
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

struct LaunchAttribute {
  enum class Id : int { MayStartEarly = 6 } id;
  alignas(8) int value[16];
};
struct LaunchConfig {
  unsigned grid[3], block[3], sharedSize;
  opaque::Stream *stream;
  const LaunchAttribute *attributes;
  unsigned attributeCount;
};

inline constexpr int ComputeModeProhibited = 2;

/// With the functions that only CUDA has in this form.
struct CudaDriver : Driver {
  Function<unsigned> init;
  Function<int *> getVersion;
  Function<int *, DeviceAttribute, int> getDeviceAttribute;
  Function<int *, PeerAttribute, int, int> getPeerAttribute;
  Function<unsigned, PointerAttribute *, void **, const void *> getPointerAttributes;
  Function<size_t *, Limit> getLimit;
  Function<Limit, size_t> setLimit;
  Function<LoadingMode *> getLoadingMode;
  Function<opaque::Module **, const void *, unsigned, JitOption *, void **> loadModule;
  Function<unsigned, JitOption *, void **, Linker **> createLinker;
  Function<Linker *, LinkerInput, void *, size_t, const char *, unsigned, JitOption *, void **>
      addToLinker;
  Function<Linker *, void **, size_t *> finishLinker;
  Function<Linker *> destroyLinker;
  Function<const LaunchConfig *, opaque::Function *, void **, void **> launchWithAttributes;
  Function<void *, unsigned char, size_t, opaque::Stream *> setBytes;
  Function<void *, unsigned, size_t, opaque::Stream *> setWords;
  Function<void *, size_t, unsigned char, size_t, size_t, opaque::Stream *> setByteColumn;
  Function<void *, size_t, unsigned, size_t, size_t, opaque::Stream *> setWordColumn;
  Function<const Copy2D *, opaque::Stream *> copy2D;
  AddNode<const Copy3D *, opaque::Context *> addCopy3DNode;
};

/// Calls `X(member, exported name)` for each function.
#define DPCXX_CUDA_FUNCTIONS(X)                                                                    \
  X(init, cuInit)                                                                                  \
  X(getVersion, cuDriverGetVersion)                                                                \
  X(getErrorName, cuGetErrorName)                                                                  \
  X(getErrorString, cuGetErrorString)                                                              \
  X(getDeviceCount, cuDeviceGetCount)                                                              \
  X(getDevice, cuDeviceGet)                                                                        \
  X(getDeviceName, cuDeviceGetName)                                                                \
  X(getDeviceAttribute, cuDeviceGetAttribute)                                                      \
  X(getFreeMemory, cuMemGetInfo_v2)                                                                \
  X(getTotalMemory, cuDeviceTotalMem_v2)                                                           \
  X(retainPrimaryContext, cuDevicePrimaryCtxRetain)                                                \
  X(getCurrentContext, cuCtxGetCurrent)                                                            \
  X(setCurrentContext, cuCtxSetCurrent)                                                            \
  X(finishContext, cuCtxSynchronize)                                                               \
  X(loadModule, cuModuleLoadDataEx)                                                                \
  X(unloadModule, cuModuleUnload)                                                                  \
  X(getFunction, cuModuleGetFunction)                                                              \
  X(getGlobal, cuModuleGetGlobal_v2)                                                               \
  X(getFunctionAttribute, cuFuncGetAttribute)                                                      \
  X(setFunctionAttribute, cuFuncSetAttribute)                                                      \
  X(launchKernel, cuLaunchKernel)                                                                  \
  X(allocateDevice, cuMemAlloc_v2)                                                                 \
  X(allocateManaged, cuMemAllocManaged)                                                            \
  X(allocateHost, cuMemHostAlloc)                                                                  \
  X(freeDevice, cuMemFree_v2)                                                                      \
  X(freeHost, cuMemFreeHost)                                                                       \
  X(copy, cuMemcpyAsync)                                                                           \
  X(setBytes, cuMemsetD8Async)                                                                     \
  X(setWords, cuMemsetD32Async)                                                                    \
  X(setByteColumn, cuMemsetD2D8Async)                                                              \
  X(setWordColumn, cuMemsetD2D32Async)                                                             \
  X(copy2D, cuMemcpy2DAsync_v2)                                                                    \
  X(getPointerAttributes, cuPointerGetAttributes)                                                  \
  X(getPeerAttribute, cuDeviceGetP2PAttribute)                                                     \
  X(enablePeerAccess, cuCtxEnablePeerAccess)                                                       \
  X(disablePeerAccess, cuCtxDisablePeerAccess)                                                     \
  X(getPriorityRange, cuCtxGetStreamPriorityRange)                                                 \
  X(createStream, cuStreamCreateWithPriority)                                                      \
  X(destroyStream, cuStreamDestroy_v2)                                                             \
  X(queryStream, cuStreamQuery)                                                                    \
  X(finishStream, cuStreamSynchronize)                                                             \
  X(streamWaitEvent, cuStreamWaitEvent)                                                            \
  X(createEvent, cuEventCreate)                                                                    \
  X(destroyEvent, cuEventDestroy_v2)                                                               \
  X(recordEvent, cuEventRecord)                                                                    \
  X(queryEvent, cuEventQuery)                                                                      \
  X(waitForEvent, cuEventSynchronize)                                                              \
  X(getElapsedTime, cuEventElapsedTime)

/// Those that we can do without.
#define DPCXX_CUDA_HINTS(X)                                                                        \
  X(getLimit, cuCtxGetLimit)                                                                       \
  X(setLimit, cuCtxSetLimit)                                                                       \
  X(getLoadingMode, cuModuleGetLoadingMode)                                                        \
  X(createLinker, cuLinkCreate_v2)                                                                 \
  X(addToLinker, cuLinkAddData_v2)                                                                 \
  X(finishLinker, cuLinkComplete)                                                                  \
  X(destroyLinker, cuLinkDestroy)                                                                  \
  X(getOccupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor)                                     \
  X(launchCooperative, cuLaunchCooperativeKernel)                                                  \
  X(launchWithAttributes, cuLaunchKernelEx)                                                        \
  X(prefetch, cuMemPrefetchAsync)                                                                  \
  X(advise, cuMemAdvise)                                                                           \
  X(pinMemory, cuMemHostRegister_v2)                                                               \
  X(unpinMemory, cuMemHostUnregister)                                                              \
  X(createGraph, cuGraphCreate)                                                                    \
  X(destroyGraph, cuGraphDestroy)                                                                  \
  X(addEmptyNode, cuGraphAddEmptyNode)                                                             \
  X(addKernelNode, cuGraphAddKernelNode)                                                           \
  X(addCopy3DNode, cuGraphAddMemcpyNode)                                                           \
  X(addMemsetNode, cuGraphAddMemsetNode)                                                           \
  X(instantiateGraph, cuGraphInstantiateWithFlags)                                                 \
  X(updateInstance, cuGraphExecUpdate)                                                             \
  X(launchInstance, cuGraphLaunch)                                                                 \
  X(destroyInstance, cuGraphExecDestroy)

/// Valid once `loadDriver` has returned.
extern CudaDriver driver;

/// To be called as the runtime is loaded. It opens the driver, which takes 2 ms and does not start
/// it. The exit handlers that opening registers are then older than the program's static objects,
/// and those that starting registers are ignored. False if the program had the driver open already.
bool keepDriverUntilExit();

/// Opens and initialises the driver. Throws the reason if it cannot.
void loadDriver();

/// The newest CUDA version that the driver supports, such as "13.0".
std::string driverVersion();

} // namespace dpcxx::runtime::cuda
