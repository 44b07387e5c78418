// Device memory that the runtime fills for kernels: device globals and tables of constants.
#pragma once

#include "runtime/src/platform_model.hpp"

#include <cstddef>
#include <memory>
#include <span>

namespace dpcxx::runtime {

struct DeviceMemoryDeleter {
  Device *device;
  void operator()(void *memory) const { device->free(MemoryKind::Device, memory); }
};
using DeviceMemory = std::unique_ptr<void, DeviceMemoryDeleter>;

/// Waits for the copy. Null for no bytes.
DeviceMemory uploadToDevice(std::span<const std::byte>, Device &);

/// Frees the variable's memory on every device, as its library is closed.
void releaseDeviceGlobal(const void *variable);

} // namespace dpcxx::runtime
