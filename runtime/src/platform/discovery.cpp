#include "runtime/src/platform/discovery.hpp"

#include "runtime/src/backends/floating_point.hpp"
#include "runtime/src/environment.hpp"
#include "runtime/src/platform/aspects.hpp"
#include "runtime/src/platform/device_filter.hpp"

#include <pthread.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

namespace dpcxx::runtime {
namespace {

using sycl::info::device_type;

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

std::string selectorLabel(const Backend &backend, const FoundDevice &device) {
  using enum DeviceProperties::Type;
  auto type = device.properties.type;
  std::string prefix = std::string("[") + backend.name + ':';
  std::string label = prefix + (type == Cpu ? "cpu" : type == Gpu ? "gpu" : "fpga") + ']';
  return device.state ? label + prefix + std::to_string(device.state->indexInBackend) + ']' : label;
}

} // namespace dpcxx::runtime
