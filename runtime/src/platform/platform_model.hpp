// The state behind sycl::platform, sycl::device and sycl::context.
#pragma once

#include "runtime/src/backends/backend.hpp"

#include <sycl/context.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace dpcxx::runtime {

/// One for each usable device, and one more for each native context of the user's that it is in.
/// Like platforms, it lives until the process ends.
struct DeviceState {
  Device &native;
  const DeviceProperties &properties;
  PlatformState &platform;
  /// The device's number in ONEAPI_DEVICE_SELECTOR.
  unsigned indexInBackend;
  /// Bit i is set if the device has the `sycl::aspect` with value i.
  uint64_t aspects;
  /// Null unless this is the device in a context of the user's. `sycl::device` holds the original.
  DeviceState *original = nullptr;

  bool has(sycl::aspect aspect) const { return aspects >> unsigned(aspect) & 1; }
  bool isOfType(sycl::info::device_type) const;
};

struct PlatformState {
  const Platform &native;
  const Backend &backend;
  /// Only those that ONEAPI_DEVICE_SELECTOR leaves; never empty.
  std::vector<DeviceState *> devices;
  std::shared_ptr<ContextState> defaultContext;
};

struct ContextState {
  /// All of one platform; never empty.
  std::vector<DeviceState *> devices;
  sycl::async_handler asyncHandler;
  sycl::property_list properties;

  /// The state that the device has in this context; null if it is not in it.
  DeviceState *find(const DeviceState &) const;
};

sycl::device toSycl(DeviceState &);
sycl::platform toSycl(PlatformState &);
sycl::context toSycl(std::shared_ptr<ContextState>);
std::vector<sycl::device> toSycl(const std::vector<DeviceState *> &);
/// Without repetitions.
std::vector<DeviceState *> statesOf(const std::vector<sycl::device> &);

/// Throws `errc::backend_mismatch` if they differ.
void requireBackend(sycl::backend wanted, sycl::backend actual);

/// A pointer to a state that is never destroyed, so that copies need no count.
inline std::shared_ptr<void> immortal(void *state) { return {std::shared_ptr<void>(), state}; }

} // namespace dpcxx::runtime
