// Compiles only if the runtime's declarations, which the mock shares, agree with ROCm's.
// check_against_rocm compiles it, since the build may lack those.

// As in C, where no template overloads a function.
#define __HIP_DISABLE_CPP_FUNCTIONS__
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include "runtime/src/backends/hip/library_api.hpp"
#include "tests/mocks/gpu/declarations.hpp"

namespace dpcxx::runtime::gpu::mock {

DPCXX_HANDLES(hipCtx_t, hipModule_t, hipFunction_t, hipStream_t, hipEvent_t, hipGraph_t,
              hipGraphExec_t, hipGraphNode_t)

using namespace hip;

// Whichever layout that has; it is checked below.
template <> struct Native<MemsetNode> {
  using Type = hipMemsetParams;
};

#define DPCXX_CHECK(member, name) DPCXX_SAME_CALL(Library, member, name)
DPCXX_HIP_FUNCTIONS(DPCXX_CHECK)
DPCXX_HIP_HINTS(DPCXX_CHECK)

DPCXX_SAME(Status::Success, hipSuccess);
DPCXX_SAME(Status::InvalidValue, hipErrorInvalidValue);
DPCXX_SAME(Status::OutOfMemory, hipErrorOutOfMemory);
DPCXX_SAME(Status::Deinitialized, hipErrorDeinitialized);
DPCXX_SAME(Status::NotReady, hipErrorNotReady);
DPCXX_SAME(Status::LaunchOutOfResources, hipErrorLaunchOutOfResources);
DPCXX_SAME(Status::PeerAccessAlreadyEnabled, hipErrorPeerAccessAlreadyEnabled);
DPCXX_SAME(Status::PeerAccessNotEnabled, hipErrorPeerAccessNotEnabled);
DPCXX_SAME(Status::NotSupported, hipErrorNotSupported);
DPCXX_SAME(InvalidPitch, hipErrorInvalidPitchValue);
DPCXX_SAME(DeviceAttribute::EccEnabled, hipDeviceAttributeEccEnabled);
DPCXX_SAME(DeviceAttribute::ClockKilohertz, hipDeviceAttributeClockRate);
DPCXX_SAME(DeviceAttribute::ConcurrentManagedAccess, hipDeviceAttributeConcurrentManagedAccess);
DPCXX_SAME(DeviceAttribute::CooperativeLaunch, hipDeviceAttributeCooperativeLaunch);
DPCXX_SAME(DeviceAttribute::HostNativeAtomics, hipDeviceAttributeHostNativeAtomicSupported);
DPCXX_SAME(DeviceAttribute::L2CacheSize, hipDeviceAttributeL2CacheSize);
DPCXX_SAME(DeviceAttribute::MaxBlockSizeX, hipDeviceAttributeMaxBlockDimX);
DPCXX_SAME(DeviceAttribute::MaxBlockSizeY, hipDeviceAttributeMaxBlockDimY);
DPCXX_SAME(DeviceAttribute::MaxBlockSizeZ, hipDeviceAttributeMaxBlockDimZ);
DPCXX_SAME(DeviceAttribute::MaxThreadsPerBlock, hipDeviceAttributeMaxThreadsPerBlock);
DPCXX_SAME(DeviceAttribute::MemoryBusWidth, hipDeviceAttributeMemoryBusWidth);
DPCXX_SAME(DeviceAttribute::MemoryClockKilohertz, hipDeviceAttributeMemoryClockRate);
DPCXX_SAME(DeviceAttribute::MultiprocessorCount, hipDeviceAttributeMultiprocessorCount);
DPCXX_SAME(DeviceAttribute::PciBus, hipDeviceAttributePciBusId);
DPCXX_SAME(DeviceAttribute::PciSlot, hipDeviceAttributePciDeviceId);
DPCXX_SAME(DeviceAttribute::PciDomain, hipDeviceAttributePciDomainID);
DPCXX_SAME(DeviceAttribute::SharedMemoryPerBlock, hipDeviceAttributeMaxSharedMemoryPerBlock);
DPCXX_SAME(DeviceAttribute::WarpSize, hipDeviceAttributeWarpSize);
DPCXX_SAME(DeviceAttribute::WallClockKilohertz, hipDeviceAttributeWallClockRate);
DPCXX_SAME(FunctionAttribute::MaxThreadsPerBlock, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
DPCXX_SAME(FunctionAttribute::StaticSharedSize, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
DPCXX_SAME(FunctionAttribute::LocalSize, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
DPCXX_SAME(FunctionAttribute::MaxDynamicSharedSize,
           HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
DPCXX_SAME(Advice::SetPreferredLocation, hipMemAdviseSetPreferredLocation);
DPCXX_SAME(Advice::UnsetPreferredLocation, hipMemAdviseUnsetPreferredLocation);
DPCXX_SAME(Advice::SetAccessedBy, hipMemAdviseSetAccessedBy);
DPCXX_SAME(Advice::UnsetAccessedBy, hipMemAdviseUnsetAccessedBy);
DPCXX_SAME(PeerAttribute::AccessSupported, hipDevP2PAttrAccessSupported);
DPCXX_SAME(PeerAttribute::NativeAtomics, hipDevP2PAttrNativeAtomicSupported);
DPCXX_SAME(PointerAttribute::MemoryType, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE);
DPCXX_SAME(CopyKind::ByAddress, hipMemcpyDefault);
DPCXX_SAME(HostDevice, hipCpuDeviceId);
DPCXX_SAME(StreamNonBlocking, hipStreamNonBlocking);
DPCXX_SAME(EventDisableTiming, hipEventDisableTiming);
DPCXX_SAME(MemoryAttachGlobal, hipMemAttachGlobal);
DPCXX_SAME(HostMemoryPortable, hipHostMallocPortable);
DPCXX_SAME(HostMemoryPortable, hipHostRegisterPortable);
DPCXX_SAME(HostMemoryMapped, hipHostMallocMapped);

DPCXX_FIELD(PropertyBlock, targetId, hipDeviceProp_tR0600, gcnArchName);
DPCXX_FIELD(KernelNode, block, hipKernelNodeParams, blockDim);
DPCXX_FIELD(KernelNode, extra, hipKernelNodeParams, extra);
DPCXX_FIELD(KernelNode, function, hipKernelNodeParams, func);
DPCXX_FIELD(KernelNode, grid, hipKernelNodeParams, gridDim);
DPCXX_FIELD(KernelNode, arguments, hipKernelNodeParams, kernelParams);
DPCXX_FIELD(KernelNode, sharedSize, hipKernelNodeParams, sharedMemBytes);

using Layout = std::conditional_t<offsetof(hipMemsetParams, pitch) == 8, Memset, MemsetNode>;
DPCXX_FIELD(Layout, destination, hipMemsetParams, dst);
DPCXX_FIELD(Layout, pitch, hipMemsetParams, pitch);
DPCXX_FIELD(Layout, value, hipMemsetParams, value);
DPCXX_FIELD(Layout, elementSize, hipMemsetParams, elementSize);
DPCXX_FIELD(Layout, width, hipMemsetParams, width);
DPCXX_FIELD(Layout, height, hipMemsetParams, height);

} // namespace dpcxx::runtime::gpu::mock
