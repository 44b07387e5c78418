#include "runtime/src/backends/opencl/device.hpp"
#include "runtime/src/backends/opencl/intel_gpus.hpp"

#include "runtime/abi/spirv_entry.hpp"

#include <sycl/memory_model.hpp>

#include <algorithm>
#include <utility>

namespace dpcxx::runtime::opencl {
namespace {

// cl_khr_kernel_clock is newer than Debian's headers.
constexpr cl_device_info KernelClockCapabilities = 0x1076;
constexpr cl_bitfield DeviceClock = 1, WorkGroupClock = 2, SubGroupClock = 4;

std::string whyUnusable(cl_device_id id, const DeviceProperties &device) {
  if (!deviceInfo<cl_bool>(id, CL_DEVICE_AVAILABLE))
    return "the driver reports it as unavailable";
  if (deviceInfo<std::string>(id, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
    return "its driver does not take SPIR-V";
  // The loader would call past the end of such a driver's table for `clCreateProgramWithIL`.
  if (device.version.starts_with("OpenCL 1.") || device.version.starts_with("OpenCL 2.0"))
    return "it is older than OpenCL 2.1";
  if (!device.hostAllocations)
    return "it lacks unified shared memory (cl_intel_unified_shared_memory)";
  if (deviceInfo<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) != 64)
    return "it does not have 64-bit addresses";
  if (!device.version.starts_with("OpenCL 2") &&
      !deviceInfo<cl_bool>(id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT))
    return "it lacks the generic address space";
  return "";
}

void readExecution(cl_device_id id, bool isSerial, DeviceProperties &device) {
  // A serial work-group takes one thread's stack.
  const size_t largestGroup = isSerial ? 1024 : abi::LargestSpirVWorkGroup;
  device.computeUnits = deviceInfo<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  device.clockMegahertz = deviceInfo<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.maxWorkGroupSize =
      std::min(deviceInfo<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), largestGroup);
  device.subGroupSizes = deviceInfo<std::vector<size_t>>(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  if (isSerial)
    device.subGroupSizes = {1, 2, 4, 8, 16, 32, 64};
  device.subGroupsProgressIndependently =
      !isSerial && deviceInfo<cl_bool>(id, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS);
  const auto sizes = deviceInfo<std::vector<size_t>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (size_t axis = 0; axis < std::min<size_t>(sizes.size(), 3); ++axis)
    device.maxWorkItemSizes[axis] = std::min(sizes[axis], device.maxWorkGroupSize);
  device.maxParameterSize = deviceInfo<size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE);
  if (device.type == DeviceProperties::Type::Cpu)
    device.vectorBytes =
        deviceInfo<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof(float);
  device.fp16 = hasExtension(device, "cl_khr_fp16");
  device.fp64 = hasExtension(device, "cl_khr_fp64");
  device.atomic64 = hasExtension(device, "cl_khr_int64_base_atomics") &&
                    hasExtension(device, "cl_khr_int64_extended_atomics");
  device.nativeSpecializationConstants = true;
}

DeviceProperties::FloatingPoint readFloatingPoint(cl_device_id id, cl_device_info name) {
  const auto has = [config = deviceInfo<cl_device_fp_config>(id, name)](cl_device_fp_config bit) {
    return (config & bit) != 0;
  };
  return {.denormals = has(CL_FP_DENORM),
          .infinitiesAndNans = has(CL_FP_INF_NAN),
          .roundToZero = has(CL_FP_ROUND_TO_ZERO),
          .roundToInfinity = has(CL_FP_ROUND_TO_INF),
          .fma = has(CL_FP_FMA)};
}

template <typename... Values> constexpr uint32_t bitsOf(Values... values) {
  return ((1u << static_cast<unsigned>(values)) | ...);
}

/// The orders and the scopes, of atomics or of fences.
std::pair<uint32_t, uint32_t> readMemoryModel(cl_device_id id, const DeviceProperties &device,
                                              cl_device_info name) {
  auto known = deviceInfo<cl_device_atomic_capabilities>(id, name);
  // OpenCL 2 has no such query, and requires all but the widest scope.
  if (device.version.starts_with("OpenCL 2"))
    known = deviceInfo<cl_bitfield>(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_ATOMICS
                ? ~0
                : ~CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  const auto given = [&](cl_device_atomic_capabilities bit, auto... values) {
    return known & bit ? bitsOf(values...) : 0;
  };
  using enum sycl::memory_order;
  using Scope = sycl::memory_scope;
  return {bitsOf(relaxed) | given(CL_DEVICE_ATOMIC_ORDER_ACQ_REL, acquire, release, acq_rel) |
              given(CL_DEVICE_ATOMIC_ORDER_SEQ_CST, seq_cst),
          bitsOf(Scope::work_item, Scope::sub_group, Scope::work_group) |
              given(CL_DEVICE_ATOMIC_SCOPE_DEVICE, Scope::device) |
              given(CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, Scope::system)};
}

void readArithmetic(cl_device_id id, DeviceProperties &device) {
  device.halfConfig = readFloatingPoint(id, CL_DEVICE_HALF_FP_CONFIG);
  device.singleConfig = readFloatingPoint(id, CL_DEVICE_SINGLE_FP_CONFIG);
  device.doubleConfig = readFloatingPoint(id, CL_DEVICE_DOUBLE_FP_CONFIG);
  std::tie(device.atomicOrders, device.atomicScopes) =
      readMemoryModel(id, device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
  std::tie(device.fenceOrders, device.fenceScopes) =
      readMemoryModel(id, device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES);
}

void readMemory(cl_device_id id, DeviceProperties &device) {
  device.globalMemorySize = deviceInfo<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.maxAllocationSize = deviceInfo<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.cacheSize = deviceInfo<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  device.cacheLineSize = deviceInfo<cl_uint>(id, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  device.localMemorySize = deviceInfo<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  device.dedicatedLocalMemory =
      deviceInfo<cl_device_local_mem_type>(id, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  device.errorCorrection = deviceInfo<cl_bool>(id, CL_DEVICE_ERROR_CORRECTION_SUPPORT);
  if (!hasExtension(device, "cl_intel_unified_shared_memory"))
    return;
  const auto host = deviceInfo<cl_bitfield>(id, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
  const auto shared =
      deviceInfo<cl_bitfield>(id, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  device.hostAllocations = host & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  device.sharedAllocations = shared & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  device.concurrentHostAtomics = host & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  device.concurrentSharedAtomics = shared & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  device.sharesHostMemory =
      device.type == DeviceProperties::Type::Cpu &&
      (deviceInfo<cl_bitfield>(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
}

void readClocks(cl_device_id id, DeviceProperties &device) {
  device.timerResolutionNanoseconds = deviceInfo<size_t>(id, CL_DEVICE_PROFILING_TIMER_RESOLUTION);
  if (!hasExtension(device, "cl_khr_kernel_clock"))
    return;
  const auto clocks = deviceInfo<cl_bitfield>(id, KernelClockCapabilities);
  device.deviceClock = clocks & DeviceClock;
  device.workGroupClock = clocks & WorkGroupClock;
  device.subGroupClock = clocks & SubGroupClock;
}

} // namespace

DeviceProperties readProperties(cl_device_id id, bool isPocl) {
  using Type = DeviceProperties::Type;
  const auto type = deviceInfo<cl_device_type>(id, CL_DEVICE_TYPE);
  DeviceProperties device;
  device.type = type & CL_DEVICE_TYPE_GPU   ? Type::Gpu
                : type & CL_DEVICE_TYPE_CPU ? Type::Cpu
                                            : Type::Accelerator;
  device.name = deviceInfo<std::string>(id, CL_DEVICE_NAME);
  device.vendor = deviceInfo<std::string>(id, CL_DEVICE_VENDOR);
  device.version = deviceInfo<std::string>(id, CL_DEVICE_VERSION);
  device.driverVersion = deviceInfo<std::string>(id, CL_DRIVER_VERSION);
  device.extensions = split(deviceInfo<std::string>(id, CL_DEVICE_EXTENSIONS), ' ');
  device.vendorId = deviceInfo<cl_uint>(id, CL_DEVICE_VENDOR_ID);
  if (hasExtension(device, "cl_intel_device_attribute_query"))
    device.deviceId = deviceInfo<cl_uint>(id, CL_DEVICE_ID_INTEL);
  device.knownArchitecture = intelArchitectureOf(id, device);
  readExecution(id, isPocl && device.type == Type::Cpu, device);
  readArithmetic(id, device);
  readMemory(id, device);
  readClocks(id, device);
  device.unusableReason = whyUnusable(id, device);
  return device;
}

} // namespace dpcxx::runtime::opencl
