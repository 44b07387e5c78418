#pragma once

#include <sycl/detail/architectures.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace dpcxx::runtime {

/// What a back end reports of a device. The information queries and aspects derive from it.
struct DeviceProperties {
  enum class Type { Cpu, Gpu, Accelerator };
  Type type = Type::Cpu;
  std::string name, vendor, version, driverVersion;
  /// Such as "sm_90"; empty for back ends without architectures.
  std::string architecture;
  /// For sycl_ext_oneapi_device_architecture.
  sycl::ext::oneapi::experimental::architecture knownArchitecture = {};
  /// Why the device cannot run our code; empty if it can.
  std::string unusableReason;
  std::vector<std::string> extensions;
  uint32_t vendorId = 0;
  /// The model's number, as its vendor counts.
  std::optional<uint32_t> deviceId;
  /// Empty where unknown.
  std::string pciAddress;
  /// 0 where unknown.
  uint32_t memoryClockMegahertz = 0, memoryBusBits = 0;
  uint32_t computeUnits = 1;
  /// 0 if the device cannot be partitioned.
  uint32_t maxSubDevices = 0;
  uint32_t clockMegahertz = 0;

  size_t maxWorkGroupSize = 1;
  /// By axis, fastest first.
  std::array<size_t, 3> maxWorkItemSizes = {1, 1, 1};
  std::array<size_t, 3> maxGroupCounts = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
  std::vector<size_t> subGroupSizes;
  /// A size that a kernel may require although the device does not list it, or 0. Programs take
  /// the largest listed size for the one that their kernels get.
  size_t unlistedSubGroupSize = 0;
  bool subGroupsProgressIndependently = false;
  /// Some work-items of a sub-group can shuffle and vote while the others are elsewhere.
  bool subGroupsDiverge = false;
  size_t maxParameterSize = 1024;
  /// The width of the device's vector registers, or 0 where work-items are scalar.
  uint32_t vectorBytes = 0;

  uint64_t globalMemorySize = 0;
  uint64_t maxAllocationSize = 0;
  bool reportsFreeMemory = false;
  uint64_t cacheSize = 0;
  uint32_t cacheLineSize = 64;
  uint64_t localMemorySize = 0;
  bool dedicatedLocalMemory = false;
  bool errorCorrection = false;
  /// Kernels can use any host pointer at full speed, so buffers need no copy on the device.
  bool sharesHostMemory = false;

  struct FloatingPoint {
    bool denormals = true, infinitiesAndNans = true, roundToZero = true, roundToInfinity = true,
         fma = true;
  };
  FloatingPoint halfConfig, singleConfig, doubleConfig;
  /// Bit i stands for the `sycl::memory_order` or `sycl::memory_scope` with value i.
  uint32_t atomicOrders = ~0u, fenceOrders = ~0u, atomicScopes = ~0u, fenceScopes = ~0u;

  bool fp16 = false, fp64 = false, atomic64 = false;
  bool hostAllocations = false, sharedAllocations = false;
  /// Host and device may use atomics on one allocation at the same time.
  bool concurrentHostAtomics = false, concurrentSharedAtomics = false;
  bool nativeSpecializationConstants = false;

  size_t timerResolutionNanoseconds = 1;
  /// Markers can be timed even in a stream that was not made for it.
  bool timesAnyStream = false;
  bool subGroupClock = false, workGroupClock = false, deviceClock = false, realtimeClock = false;
  bool vendorProvidedRealtimeClock = false;
  /// 0 where unknown.
  uint64_t realtimeTicksPerSecond = 0;
};

} // namespace dpcxx::runtime
