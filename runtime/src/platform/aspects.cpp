#include "runtime/src/platform/aspects.hpp"

#include "runtime/src/environment.hpp"

#include <utility>

namespace dpcxx::runtime {

using sycl::aspect;

static_assert(unsigned(abi::Aspect::Fp16) == unsigned(aspect::fp16) &&
              unsigned(abi::Aspect::Fp64) == unsigned(aspect::fp64) &&
              unsigned(abi::Aspect::Atomic64) == unsigned(aspect::atomic64) &&
              unsigned(abi::Aspect::ClockSubGroup) == unsigned(aspect::khr_clock_sub_group) &&
              unsigned(abi::Aspect::ClockWorkGroup) == unsigned(aspect::khr_clock_work_group) &&
              unsigned(abi::Aspect::ClockDevice) == unsigned(aspect::khr_clock_device) &&
              unsigned(abi::Aspect::ClockRealtime) == unsigned(aspect::khr_clock_realtime));

static bool cpuActsOnlyAsGpu() { return environment("DPCXX_CPU_AS_GPU") == "only"; }

bool cpuActsAsGpu() { return environment("DPCXX_CPU_AS_GPU") == "1" || cpuActsOnlyAsGpu(); }

uint64_t aspectsOf(const DeviceProperties &device, const Backend &backend) {
  using enum DeviceProperties::Type;
  bool isHost = backend.traits.isHost;
  const std::pair<aspect, bool> answers[] = {
      {aspect::cpu, device.type == Cpu && !(isHost && cpuActsOnlyAsGpu())},
      {aspect::gpu, device.type == Gpu || (isHost && cpuActsAsGpu())},
      {aspect::accelerator, device.type == Accelerator},
      {aspect::host_debuggable, isHost},
      {aspect::fp16, device.fp16},
      {aspect::fp64, device.fp64},
      {aspect::atomic64, device.atomic64},
      {aspect::image, true},
      {aspect::online_compiler, true},
      {aspect::online_linker, true},
      {aspect::queue_profiling, true},
      {aspect::usm_device_allocations, true},
      {aspect::usm_host_allocations, device.hostAllocations},
      {aspect::usm_shared_allocations, device.sharedAllocations},
      {aspect::usm_system_allocations, device.sharesHostMemory},
      {aspect::usm_atomic_host_allocations, device.concurrentHostAtomics},
      {aspect::usm_atomic_shared_allocations, device.concurrentSharedAtomics},
      {aspect::ext_intel_free_memory, device.reportsFreeMemory},
      {aspect::ext_intel_device_id, device.deviceId.has_value()},
      {aspect::ext_intel_pci_address, !device.pciAddress.empty()},
      {aspect::ext_intel_memory_clock_rate, device.memoryClockMegahertz != 0},
      {aspect::ext_intel_memory_bus_width, device.memoryBusBits != 0},
      {aspect::ext_oneapi_native_assert, true},
      {aspect::ext_oneapi_graph, true},
      {aspect::ext_oneapi_limited_graph, true},
      {aspect::ext_oneapi_async_memory_alloc, true},
      {aspect::ext_oneapi_queue_profiling_tag, device.timesAnyStream},
      {aspect::ext_oneapi_ballot_group, device.subGroupsDiverge},
      {aspect::ext_oneapi_fixed_size_group, device.subGroupsDiverge},
      {aspect::ext_oneapi_opportunistic_group, device.subGroupsDiverge},
      {aspect::ext_oneapi_tangle_group, device.subGroupsDiverge},
      {aspect::khr_clock_sub_group, device.subGroupClock},
      {aspect::khr_clock_work_group, device.workGroupClock},
      {aspect::khr_clock_device, device.deviceClock},
      {aspect::khr_clock_realtime, device.realtimeClock},
      {aspect::khr_vendor_provided_clock_realtime, device.vendorProvidedRealtimeClock},
  };
  uint64_t bits = 0;
  for (auto [which, present] : answers)
    bits |= uint64_t(present) << unsigned(which);
  return bits;
}

const char *nameOf(aspect which) {
  switch (which) {
#define __SYCL_ASPECT(name, value)                                                                 \
  case aspect::name:                                                                               \
    return #name;
#include <sycl/info/aspects.def>
#undef __SYCL_ASPECT
  }
  return "unknown";
}

std::vector<aspect> aspectsIn(uint64_t bits) {
  std::vector<aspect> aspects;
  for (unsigned bit = 0; bit < 64; ++bit)
    if (bits >> bit & 1)
      aspects.push_back(aspect(bit));
  return aspects;
}

} // namespace dpcxx::runtime
