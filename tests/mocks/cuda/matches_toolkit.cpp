// Compiles only if the runtime's declarations, which the mock shares, agree with the toolkit's.

// Declares each function under the name that the driver exports, older versions included.
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#include "runtime/src/backends/cuda/driver_api.hpp"
#include "tests/mocks/gpu/declarations.hpp"

namespace dpcxx::runtime::gpu::mock {

DPCXX_HANDLES(CUcontext, CUmodule, CUfunction, CUstream, CUevent, CUgraph, CUgraphExec, CUgraphNode)

using namespace cuda;

template <> struct Native<Linker> {
  using Type = CUlinkState_st;
};

#define DPCXX_CHECK(member, name) DPCXX_SAME_CALL(CudaDriver, member, name)
DPCXX_CUDA_FUNCTIONS(DPCXX_CHECK)
DPCXX_CUDA_HINTS(DPCXX_CHECK)

DPCXX_SAME(Status::Success, CUDA_SUCCESS);
DPCXX_SAME(Status::InvalidValue, CUDA_ERROR_INVALID_VALUE);
DPCXX_SAME(Status::OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
DPCXX_SAME(Status::Deinitialized, CUDA_ERROR_DEINITIALIZED);
DPCXX_SAME(Status::NotReady, CUDA_ERROR_NOT_READY);
DPCXX_SAME(Status::LaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
DPCXX_SAME(Status::PeerAccessAlreadyEnabled, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
DPCXX_SAME(Status::PeerAccessNotEnabled, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
DPCXX_SAME(Status::NotSupported, CUDA_ERROR_NOT_SUPPORTED);
DPCXX_SAME(DeviceAttribute::MaxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
DPCXX_SAME(DeviceAttribute::MaxBlockSizeX, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
DPCXX_SAME(DeviceAttribute::MaxBlockSizeY, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
DPCXX_SAME(DeviceAttribute::MaxBlockSizeZ, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
DPCXX_SAME(DeviceAttribute::SharedMemoryPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
DPCXX_SAME(DeviceAttribute::ClockKilohertz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
DPCXX_SAME(DeviceAttribute::MultiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
DPCXX_SAME(DeviceAttribute::ComputeMode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
DPCXX_SAME(DeviceAttribute::EccEnabled, CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
DPCXX_SAME(DeviceAttribute::PciBus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
DPCXX_SAME(DeviceAttribute::PciSlot, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
DPCXX_SAME(DeviceAttribute::PciDomain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
DPCXX_SAME(DeviceAttribute::MemoryClockKilohertz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
DPCXX_SAME(DeviceAttribute::MemoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
DPCXX_SAME(DeviceAttribute::L2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
DPCXX_SAME(DeviceAttribute::UnifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
DPCXX_SAME(DeviceAttribute::CapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
DPCXX_SAME(DeviceAttribute::CapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
DPCXX_SAME(DeviceAttribute::HostNativeAtomics, CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED);
DPCXX_SAME(DeviceAttribute::ConcurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
DPCXX_SAME(DeviceAttribute::SharedMemoryPerBlockOptIn,
           CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
DPCXX_SAME(FunctionAttribute::MaxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
DPCXX_SAME(FunctionAttribute::StaticSharedSize, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
DPCXX_SAME(FunctionAttribute::Registers, CU_FUNC_ATTRIBUTE_NUM_REGS);
DPCXX_SAME(FunctionAttribute::LocalSize, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
DPCXX_SAME(FunctionAttribute::MaxDynamicSharedSize,
           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
DPCXX_SAME(Advice::SetPreferredLocation, CU_MEM_ADVISE_SET_PREFERRED_LOCATION);
DPCXX_SAME(Advice::UnsetPreferredLocation, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION);
DPCXX_SAME(Advice::SetAccessedBy, CU_MEM_ADVISE_SET_ACCESSED_BY);
DPCXX_SAME(Advice::UnsetAccessedBy, CU_MEM_ADVISE_UNSET_ACCESSED_BY);
DPCXX_SAME(Limit::PrintfFifoSize, CU_LIMIT_PRINTF_FIFO_SIZE);
DPCXX_SAME(LoadingMode::Lazy, CU_MODULE_LAZY_LOADING);
DPCXX_SAME(JitOption::ErrorLog, CU_JIT_ERROR_LOG_BUFFER);
DPCXX_SAME(JitOption::ErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
DPCXX_SAME(LinkerInput::Ptx, CU_JIT_INPUT_PTX);
DPCXX_SAME(LaunchAttribute::Id::MayStartEarly,
           CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
DPCXX_SAME(PeerAttribute::AccessSupported, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED);
DPCXX_SAME(PeerAttribute::NativeAtomics, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED);
DPCXX_SAME(PointerAttribute::MemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
DPCXX_SAME(MemoryType::Host, CU_MEMORYTYPE_HOST);
DPCXX_SAME(MemoryType::Unified, CU_MEMORYTYPE_UNIFIED);
DPCXX_SAME(ComputeModeProhibited, CU_COMPUTEMODE_PROHIBITED);
DPCXX_SAME(HostDevice, CU_DEVICE_CPU);
DPCXX_SAME(StreamNonBlocking, CU_STREAM_NON_BLOCKING);
DPCXX_SAME(EventDisableTiming, CU_EVENT_DISABLE_TIMING);
DPCXX_SAME(MemoryAttachGlobal, CU_MEM_ATTACH_GLOBAL);
DPCXX_SAME(HostMemoryPortable, CU_MEMHOSTALLOC_PORTABLE);
DPCXX_SAME(HostMemoryPortable, CU_MEMHOSTREGISTER_PORTABLE);
DPCXX_SAME(HostMemoryMapped, CU_MEMHOSTALLOC_DEVICEMAP);
#if CUDA_VERSION >= 12080
DPCXX_SAME(DeviceAttribute::PciDeviceAndVendor, CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID);
#endif

DPCXX_FIELD(Copy2D, source.type, CUDA_MEMCPY2D, srcMemoryType);
DPCXX_FIELD(Copy2D, source.host, CUDA_MEMCPY2D, srcHost);
DPCXX_FIELD(Copy2D, source.device, CUDA_MEMCPY2D, srcDevice);
DPCXX_FIELD(Copy2D, source.pitch, CUDA_MEMCPY2D, srcPitch);
DPCXX_FIELD(Copy2D, destination, CUDA_MEMCPY2D, dstXInBytes);
DPCXX_FIELD(Copy2D, destination.pitch, CUDA_MEMCPY2D, dstPitch);
DPCXX_FIELD(Copy2D, width, CUDA_MEMCPY2D, WidthInBytes);
DPCXX_FIELD(Copy2D, height, CUDA_MEMCPY2D, Height);
DPCXX_FIELD(Copy3D, source.type, CUDA_MEMCPY3D, srcMemoryType);
DPCXX_FIELD(Copy3D, source.host, CUDA_MEMCPY3D, srcHost);
DPCXX_FIELD(Copy3D, source.device, CUDA_MEMCPY3D, srcDevice);
DPCXX_FIELD(Copy3D, source.pitch, CUDA_MEMCPY3D, srcPitch);
DPCXX_FIELD(Copy3D, source.height, CUDA_MEMCPY3D, srcHeight);
DPCXX_FIELD(Copy3D, destination, CUDA_MEMCPY3D, dstXInBytes);
DPCXX_FIELD(Copy3D, destination.height, CUDA_MEMCPY3D, dstHeight);
DPCXX_FIELD(Copy3D, width, CUDA_MEMCPY3D, WidthInBytes);
DPCXX_FIELD(Copy3D, height, CUDA_MEMCPY3D, Height);
DPCXX_FIELD(Copy3D, depth, CUDA_MEMCPY3D, Depth);
DPCXX_FIELD(Memset, pitch, CUDA_MEMSET_NODE_PARAMS, pitch);
DPCXX_FIELD(Memset, value, CUDA_MEMSET_NODE_PARAMS, value);
DPCXX_FIELD(Memset, elementSize, CUDA_MEMSET_NODE_PARAMS, elementSize);
DPCXX_FIELD(Memset, width, CUDA_MEMSET_NODE_PARAMS, width);
DPCXX_FIELD(Memset, height, CUDA_MEMSET_NODE_PARAMS, height);
DPCXX_FIELD(LaunchAttribute, value, CUlaunchAttribute, value);
DPCXX_FIELD(LaunchConfig, block, CUlaunchConfig, blockDimX);
DPCXX_FIELD(LaunchConfig, sharedSize, CUlaunchConfig, sharedMemBytes);
DPCXX_FIELD(LaunchConfig, stream, CUlaunchConfig, hStream);
DPCXX_FIELD(LaunchConfig, attributes, CUlaunchConfig, attrs);
DPCXX_FIELD(LaunchConfig, attributeCount, CUlaunchConfig, numAttrs);
DPCXX_FIELD(KernelCall, grid, CUDA_KERNEL_NODE_PARAMS_v1, gridDimX);
DPCXX_FIELD(KernelCall, block, CUDA_KERNEL_NODE_PARAMS_v1, blockDimX);
DPCXX_FIELD(KernelCall, sharedSize, CUDA_KERNEL_NODE_PARAMS_v1, sharedMemBytes);
DPCXX_FIELD(KernelCall, arguments, CUDA_KERNEL_NODE_PARAMS_v1, kernelParams);
DPCXX_FIELD(KernelCall, extra, CUDA_KERNEL_NODE_PARAMS_v1, extra);

} // namespace dpcxx::runtime::gpu::mock
