// The state behind sycl::platform, sycl::device and sycl::context.
#pragma once

#include "runtime/src/backends/backend.hpp"

#include <sycl/context.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace dpcxx::runtime {

/// One for each usable device, and one more for each native context of the user's that it is in.
/// Like platforms, it is never freed, so events may point to it.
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
  /// For such a device: whoever may still use `native` shares this, and the last closes it.
  std::weak_ptr<void> lease = {};
  /// Null unless this is a sub-device.
  DeviceState *parent = nullptr;
  sycl::info::partition_property partitionedBy = sycl::info::partition_property::no_partition;
  /// Accessed atomically.
  bool hasLoadedEarly = false;

  bool has(sycl::aspect aspect) const {
    return unsigned(aspect) < 64 && aspects >> unsigned(aspect) & 1;
  }
  bool isOfType(sycl::info::device_type) const;
  /// If so, no member of `native` may be called, nor of anything that it has made.
  bool isLost() const;
  void throwIfLost() const {
    if (isLost())
      throwLost();
  }
  [[noreturn]] void throwLost() const;
  /// Frees device memory, for destructors.
  void freeQuietly(void *) const noexcept;
  /// The same for memory that no command is still to use, which stalls nothing.
  void freeUnused(void *, MemoryKind = MemoryKind::Device) const noexcept;
  /// Whether its streams can wait for the other's markers, and copy its memory.
  bool reaches(const DeviceState &) const;
};

struct PlatformState {
  const Platform &native;
  const Backend &backend;
  /// Only those that ONEAPI_DEVICE_SELECTOR leaves; never empty.
  std::vector<DeviceState *> devices;
  std::shared_ptr<ContextState> defaultContext;
  /// This process is a child of the one that loaded a driver that does not survive `fork`.
  bool isLostToFork = false;
};

inline bool DeviceState::isLost() const { return platform.isLostToFork; }

inline bool DeviceState::reaches(const DeviceState &other) const {
  return this == &other ||
         (&platform == &other.platform && platform.backend.traits.devicesArePeers);
}

using AsyncHandler = std::function<void(const sycl::exception_list &)>;

AsyncHandler ownCopyOf(const sycl::detail::handler_ref &);

struct ContextState {
  /// All of one platform; never empty.
  std::vector<DeviceState *> devices;
  AsyncHandler asyncHandler;
  sycl::property_list properties;
  /// See `DeviceState::lease`.
  std::vector<std::shared_ptr<void>> leases = {};
  /// Frees the context's instances of device globals as it goes.
  std::shared_ptr<void> deviceGlobals = {};
  /// Its default memory pools, once one is used.
  std::shared_ptr<void> memoryPools = {};

  /// The state that the device has in this context; null unless it, or a device that it is a part
  /// of, is in it.
  DeviceState *find(const DeviceState &) const;
  /// The same, but throws `errc::invalid` for a device that is not in it.
  DeviceState &require(const DeviceState &) const;
};

sycl::device toSycl(DeviceState &);
sycl::platform toSycl(PlatformState &);
sycl::context toSycl(std::shared_ptr<ContextState>);
std::vector<sycl::device> toSycl(const std::vector<DeviceState *> &);
/// Without repetitions.
std::vector<DeviceState *> statesOf(const sycl::detail::list<sycl::device> &);

const char *nameOf(sycl::backend);
/// Throws `errc::backend_mismatch` if they differ.
void requireBackend(sycl::backend wanted, sycl::backend actual);

/// A pointer to a state that is never destroyed, so that copies need no count.
inline std::shared_ptr<void> immortal(void *state) { return {std::shared_ptr<void>(), state}; }

} // namespace dpcxx::runtime
