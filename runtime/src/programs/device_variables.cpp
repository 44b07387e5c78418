#include "runtime/src/programs/device_variables.hpp"

#include "runtime/src/errors.hpp"

#include <map>
#include <mutex>
#include <string>

namespace dpcxx::runtime {
namespace {

/// Enough for the widest vector that a device global or a constant may hold. OpenCL drivers may
/// refuse more.
constexpr size_t VariableAlignment = 128;

struct DeviceGlobals {
  std::mutex mutex;
  std::map<const void *, std::map<const DeviceState *, DeviceMemory>> memory;
};

DeviceGlobals &deviceGlobals() {
  static DeviceGlobals &globals = *new DeviceGlobals;
  return globals;
}

} // namespace

DeviceMemory uploadToDevice(std::span<const std::byte> bytes, Device &device) {
  if (bytes.empty())
    return {nullptr, {&device}};
  DeviceMemory memory(device.allocate(MemoryKind::Device, bytes.size(), VariableAlignment),
                      {&device});
  if (!memory)
    fail(sycl::errc::memory_allocation,
         "cannot allocate " + std::to_string(bytes.size()) + " bytes for a kernel's variables");
  std::unique_ptr<Stream> stream = device.createStream(false);
  stream->copy(memory.get(), bytes.data(), bytes.size());
  stream->finish();
  return memory;
}

void *deviceGlobalAddress(const void *variable, size_t size, DeviceState &device) {
  DeviceGlobals &globals = deviceGlobals();
  std::lock_guard lock(globals.mutex);
  DeviceMemory &memory = globals.memory[variable][&device];
  if (!memory)
    memory = uploadToDevice({static_cast<const std::byte *>(variable), size}, device.native);
  return memory.get();
}

void releaseDeviceGlobal(const void *variable) {
  DeviceGlobals &globals = deviceGlobals();
  std::lock_guard lock(globals.mutex);
  globals.memory.erase(variable);
}

void SpecializationValues::set(const void *id, const void *value, size_t size) {
  const auto *bytes = static_cast<const std::byte *>(value);
  values[id].assign(bytes, bytes + size);
}

const void *SpecializationValues::get(const void *id) const {
  auto entry = values.find(id);
  return entry == values.end() ? id : entry->second.data();
}

void SpecializationValues::merge(const SpecializationValues &other) {
  values.insert(other.values.begin(), other.values.end());
}

} // namespace dpcxx::runtime
