// Specialization constants and device globals, and the device memory that holds them.
#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace dpcxx::runtime {

/// The specialization constants that a command group or a bundle has set, each by the address of
/// its `specialization_id`.
class SpecializationValues {
public:
  void set(const void *id, const void *value, size_t size);
  /// The bytes of the value that was set, or else of the default.
  const void *get(const void *id) const;
  bool empty() const { return values.empty(); }
  void merge(const SpecializationValues &);

private:
  std::map<const void *, std::vector<std::byte>> values;
};

struct DeviceMemoryDeleter {
  const DeviceState *device;
  void operator()(void *memory) const { device->freeQuietly(memory); }
};
using DeviceMemory = std::unique_ptr<void, DeviceMemoryDeleter>;

/// Waits for the copy. Null for no bytes.
DeviceMemory uploadToDevice(std::span<const std::byte>, DeviceState &);

// A `device_global` has an instance for each device in each context, which starts as a copy of the
// host's variable and is freed with the context.
void *deviceGlobalAddress(const void *variable, size_t size, ContextState &, DeviceState &);
/// For `abi::LaunchInfo::deviceGlobals`.
void *const *deviceGlobalTable(const ImageRecord &, ContextState &, DeviceState &);
/// Frees all instances of a variable, or all tables of an `ImageRecord`, as its library is closed.
void releaseDeviceGlobals(const void *variableOrImage);

} // namespace dpcxx::runtime
