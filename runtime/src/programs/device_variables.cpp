#include "runtime/src/programs/device_variables.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/platform/fork.hpp"
#include "runtime/src/programs/image_registry.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <string>

namespace dpcxx::runtime {
namespace {

/// Enough for the widest vector that a device global or a constant may hold. Drivers may
/// refuse more.
constexpr size_t VariableAlignment = 128;

/// By the device, and by the host's variable or the image.
using Instances = std::map<std::pair<const DeviceState *, const void *>, DeviceMemory>;

/// No driver is called with the mutex held.
struct DeviceGlobals {
  ForkSafeMutex mutex;
  std::map<const ContextState *, Instances> byContext;
} &globals = *new DeviceGlobals;

void releaseContext(const ContextState *context) {
  std::unique_lock lock(globals.mutex);
  const auto instances = globals.byContext.extract(context);
  lock.unlock();
}

template <typename Upload>
void *findOrUpload(const void *key, ContextState &context, DeviceState &device,
                   const Upload &upload) {
  std::unique_lock lock(globals.mutex);
  if (!context.deviceGlobals)
    context.deviceGlobals.reset(&context, releaseContext);
  Instances &instances = globals.byContext[&context];
  if (const auto known = instances.find({&device, key}); known != instances.end())
    return known->second.get();
  lock.unlock();
  DeviceMemory memory = upload();
  lock.lock();
  // Of threads that race here, the first wins.
  void *const address =
      instances.try_emplace({&device, key}, std::move(memory)).first->second.get();
  lock.unlock();
  return address;
}

} // namespace

DeviceMemory uploadToDevice(std::span<const std::byte> bytes, DeviceState &device) {
  if (bytes.empty())
    return {nullptr, {&device}};
  device.throwIfLost();
  DeviceMemory memory(device.native.allocate(MemoryKind::Device, bytes.size(), VariableAlignment),
                      {&device});
  if (!memory)
    failToAllocate(bytes.size(), "a kernel's variables");
  // A stream would have to wait for a thread that other queues' kernels may be using.
  if (device.platform.backend.traits.isHost) {
    std::memcpy(memory.get(), bytes.data(), bytes.size());
    return memory;
  }
  const std::unique_ptr<Stream> stream = device.native.createStream({});
  stream->copy(memory.get(), bytes.data(), bytes.size());
  stream->finish();
  return memory;
}

void *deviceGlobalAddress(const void *variable, size_t size, ContextState &context,
                          DeviceState &device) {
  return findOrUpload(variable, context, device, [&] {
    return uploadToDevice({static_cast<const std::byte *>(variable), size}, device);
  });
}

void *const *deviceGlobalTable(const ImageRecord &record, ContextState &context,
                               DeviceState &device) {
  return static_cast<void *const *>(findOrUpload(&record, context, device, [&] {
    std::vector<void *> addresses;
    for (const char *symbol :
         std::span(record.image.deviceGlobals, record.image.deviceGlobalCount)) {
      const abi::Variable *variable =
          ImageRegistry::instance().findVariable(symbol, record.table.owner);
      if (!variable)
        fail(sycl::errc::build, std::string("Device code uses the device_global '") + symbol +
                                    "', which no host code defines.");
      addresses.push_back(
          deviceGlobalAddress(variable->hostAddress, variable->size, context, device));
    }
    return uploadToDevice(std::as_bytes(std::span(addresses)), device);
  }));
}

void releaseDeviceGlobals(const void *variableOrImage) {
  std::vector<DeviceMemory> released;
  const std::lock_guard lock(globals.mutex);
  for (auto &[context, instances] : globals.byContext) {
    for (auto &[key, memory] : instances)
      if (key.second == variableOrImage)
        released.push_back(std::move(memory));
    std::erase_if(instances,
                  [&](const auto &each) { return each.first.second == variableOrImage; });
  }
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
