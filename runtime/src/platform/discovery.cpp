#include "runtime/src/platform/discovery.hpp"

#include "runtime/src/backends/floating_point.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/platform/device_filter.hpp"

#include <pthread.h>

#include <algorithm>
#include <map>
#include <mutex>

#include <utility>

namespace dpcxx::runtime {
namespace {

using sycl::aspect;
using sycl::info::device_type;

static_assert(unsigned(abi::Aspect::Fp16) == unsigned(aspect::fp16) &&
              unsigned(abi::Aspect::Fp64) == unsigned(aspect::fp64) &&
              unsigned(abi::Aspect::Atomic64) == unsigned(aspect::atomic64) &&
              unsigned(abi::Aspect::ClockSubGroup) == unsigned(aspect::khr_clock_sub_group) &&
              unsigned(abi::Aspect::ClockWorkGroup) == unsigned(aspect::khr_clock_work_group) &&
              unsigned(abi::Aspect::ClockDevice) == unsigned(aspect::khr_clock_device) &&
              unsigned(abi::Aspect::ClockRealtime) == unsigned(aspect::khr_clock_realtime));

/// Never destroyed, since static objects of the program use devices as they die.
struct Loading {
  /// Not held across `fork`, which a driver may call as it starts.
  std::mutex mutex;
  std::map<const Backend *, LoadedBackend> loaded;
  const Backend *current = nullptr, *interrupted = nullptr;
} &loading = *new Loading;

void noteFork() {
  std::construct_at(&loading.mutex);
  if (loading.current && !loading.current->traits.survivesFork)
    loading.interrupted = loading.current;
  for (auto &[backend, loaded] : loading.loaded)
    for (PlatformState &platform : loaded.platformStates)
      platform.isLostToFork = !backend->traits.survivesFork;
}

[[gnu::constructor]] void watchForks() { pthread_atfork(nullptr, nullptr, noteFork); }

const DeviceFilter &deviceFilter() {
  static const DeviceFilter &filter = *new DeviceFilter(environment("ONEAPI_DEVICE_SELECTOR"));
  return filter;
}

bool cpuActsOnlyAsGpu() { return environment("DPCXX_CPU_AS_GPU") == "only"; }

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

LoadedBackend discover(const Backend &backend) {
  if (!deviceFilter().mayAllow(backend.name))
    return {.absenceReason = "excluded by ONEAPI_DEVICE_SELECTOR"};
  if (loading.interrupted == &backend)
    return {.absenceReason = "the parent process was loading it as it forked"};
  const DefaultFloatingPoint forDriverThreads;
  loading.current = &backend;
  Discovery discovery = backend.discover();
  loading.current = nullptr;
  LoadedBackend loaded{.absenceReason = discovery.absenceReason,
                       .nativePlatforms = std::move(discovery.platforms)};
  unsigned index = 0;
  for (const Platform &native : loaded.nativePlatforms) {
    auto *platform =
        &loaded.platformStates.emplace_back(PlatformState{native, backend, {}, nullptr});
    for (const auto &device : native.devices) {
      const DeviceProperties &properties = device->properties();
      if (!properties.unusableReason.empty()) {
        loaded.found.push_back({native, properties, nullptr, false});
        continue;
      }
      auto *state = &loaded.deviceStates.emplace_back(
          DeviceState{*device, properties, *platform, index++, aspectsOf(properties, backend)});
      bool visible = deviceFilter().allows(backend.name, state->indexInBackend,
                                           [&](device_type type) { return state->isOfType(type); });
      loaded.found.push_back({native, properties, state, visible});
      if (visible) {
        device->noteVisible();
        platform->devices.push_back(state);
      }
    }
    platform->defaultContext =
        std::make_shared<ContextState>(ContextState{.devices = platform->devices});
    if (!platform->devices.empty())
      loaded.platforms.push_back(platform);
  }
  if (loaded.found.empty() && loaded.absenceReason.empty())
    loaded.absenceReason = "no devices";
  return loaded;
}

} // namespace

const std::vector<const Backend *> &allBackends() {
  static const auto &backends = *[] {
    auto *list = new std::vector<const Backend *>;
    for (const Backend *backend = Backend::first; backend; backend = backend->next)
      list->push_back(backend);
    // Programs take the first device for the best.
    std::ranges::sort(*list, {}, [](const Backend *each) { return -each->traits.preference; });
    return list;
  }();
  return backends;
}

const LoadedBackend &load(const Backend &backend) {
  const std::lock_guard lock(loading.mutex);
  auto entry = loading.loaded.find(&backend);
  if (entry == loading.loaded.end())
    entry = loading.loaded.emplace(&backend, discover(backend)).first;
  return entry->second;
}

bool cpuActsAsGpu() { return environment("DPCXX_CPU_AS_GPU") == "1" || cpuActsOnlyAsGpu(); }

std::string selectorLabel(const Backend &backend, const FoundDevice &device) {
  using enum DeviceProperties::Type;
  auto type = device.properties.type;
  std::string prefix = std::string("[") + backend.name + ':';
  std::string label = prefix + (type == Cpu ? "cpu" : type == Gpu ? "gpu" : "fpga") + ']';
  return device.state ? label + prefix + std::to_string(device.state->indexInBackend) + ']' : label;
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
