// Loads back ends on first use, and keeps the devices that ONEAPI_DEVICE_SELECTOR leaves.
#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <list>
#include <string>
#include <vector>

namespace dpcxx::runtime {

/// A device that a back end reported, whether or not programs get to see it.
struct FoundDevice {
  const Platform &platform;
  const DeviceProperties &properties;
  /// Null if the device is unusable.
  DeviceState *state;
  bool visible;
};

struct LoadedBackend {
  std::vector<FoundDevice> found;
  std::vector<PlatformState *> platforms;
  /// Why nothing was found.
  std::string absenceReason;

  // What the members above point into.
  std::vector<Platform> nativePlatforms;
  std::list<PlatformState> platformStates;
  std::list<DeviceState> deviceStates;
};

/// In the order in which their platforms are listed. None is loaded by this.
const std::vector<const Backend *> &allBackends();
const LoadedBackend &load(const Backend &);

/// Such as "[cuda:gpu][cuda:0]", the device's two names in ONEAPI_DEVICE_SELECTOR.
std::string selectorLabel(const Backend &, const FoundDevice &);

} // namespace dpcxx::runtime
