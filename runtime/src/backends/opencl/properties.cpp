#include "runtime/src/backends/opencl/device.hpp"

#include <algorithm>

namespace dpcxx::runtime::opencl {
namespace {

// cl_khr_kernel_clock is newer than Debian's headers.
constexpr cl_device_info KernelClockCapabilities = 0x1076;
constexpr cl_bitfield DeviceClock = 1, WorkGroupClock = 2, SubGroupClock = 4;

bool has(const DeviceProperties &device, const char *extension) {
  return std::ranges::find(device.extensions, extension) != device.extensions.end();
}

std::string whyUnusable(cl_device_id id, const DeviceProperties &device) {
  if (!deviceInfo<cl_bool>(id, CL_DEVICE_AVAILABLE))
    return "the driver reports it as unavailable";
  if (deviceInfo<std::string>(id, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
    return "its driver does not take SPIR-V";
  // Such a driver's table of functions may end before `clCreateProgramWithIL`.
  if (device.version.starts_with("OpenCL 1.") || device.version.starts_with("OpenCL 2.0"))
    return "it is older than OpenCL 2.1";
  if (!device.hostAllocations)
    return "it lacks unified shared memory (cl_intel_unified_shared_memory)";
  if (deviceInfo<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) != 64)
    return "it does not have 64-bit addresses";
  if (device.version.starts_with("OpenCL 3") &&
      !deviceInfo<cl_bool>(id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT))
    return "it lacks the generic address space";
  return "";
}

void readExecution(cl_device_id id, bool emulatesSubGroups, DeviceProperties &device) {
  // Group algorithms keep a slot for each sub-group, and emulated ones have a single work-item.
  constexpr size_t LargestEmulatedGroup = 1024;
  device.computeUnits = deviceInfo<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  device.clockMegahertz = deviceInfo<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.maxWorkGroupSize = deviceInfo<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  device.subGroupSizes = deviceInfo<std::vector<size_t>>(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  if (emulatesSubGroups) {
    device.maxWorkGroupSize = std::min(device.maxWorkGroupSize, LargestEmulatedGroup);
    device.subGroupSizes = {1, 2, 4, 8, 16, 32, 64};
  }
  const auto sizes = deviceInfo<std::vector<size_t>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (size_t axis = 0; axis < std::min<size_t>(sizes.size(), 3); ++axis)
    device.maxWorkItemSizes[axis] = std::min(sizes[axis], device.maxWorkGroupSize);
  device.maxParameterSize = deviceInfo<size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE);
  if (device.type == DeviceProperties::Type::Cpu)
    device.vectorBytes =
        deviceInfo<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof(float);
  device.fp16 = has(device, "cl_khr_fp16");
  device.fp64 = has(device, "cl_khr_fp64");
  device.atomic64 =
      has(device, "cl_khr_int64_base_atomics") && has(device, "cl_khr_int64_extended_atomics");
  device.nativeSpecializationConstants = true;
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
  if (!has(device, "cl_intel_unified_shared_memory"))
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
  if (!has(device, "cl_khr_kernel_clock"))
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
  readExecution(id, isPocl && device.type == Type::Cpu, device);
  readMemory(id, device);
  readClocks(id, device);
  device.unusableReason = whyUnusable(id, device);
  return device;
}

} // namespace dpcxx::runtime::opencl
