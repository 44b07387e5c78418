#include "runtime/src/programs/loaded_image.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

namespace dpcxx::runtime {

const PreparedKernel &LoadedImage::prepare(const abi::Kernel &description,
                                           const SpecializationValues *values) {
  Bytes constants = layOutConstants(values);
  std::lock_guard lock(mutex);
  if (!globalAddresses)
    globalAddresses = uploadGlobalAddresses();
  auto entry = variants.find(constants);
  if (entry == variants.end())
    entry = variants.emplace(constants, makeVariant(constants)).first;

  Variant &variant = entry->second;
  if (!variant.kernels.contains(&description))
    variant.kernels.emplace(&description,
                            PreparedKernel{variant.program->kernel(description), description,
                                           variant.constants.get(),
                                           static_cast<void *const *>(globalAddresses.get()),
                                           variant.program->nativeHandle()});
  return variant.kernels.at(&description);
}

LoadedImage::Bytes LoadedImage::layOutConstants(const SpecializationValues *values) const {
  constexpr size_t WordSize = 4;
  Bytes layout;
  for (const abi::SpecializationConstant &constant :
       std::span(image.specializationConstants, image.specializationConstantCount)) {
    const abi::Variable *variable =
        values ? ImageRegistry::instance().findVariable(constant.symbol, owner) : nullptr;
    size_t end = constant.offset + (constant.size + WordSize - 1) / WordSize * WordSize;
    layout.resize(std::max(layout.size(), end));
    std::memcpy(layout.data() + constant.offset,
                variable ? values->get(variable->hostAddress) : constant.defaultValue,
                constant.size);
  }
  return layout;
}

DeviceMemory LoadedImage::uploadGlobalAddresses() const {
  std::vector<void *> addresses;
  for (const char *symbol : std::span(image.deviceGlobals, image.deviceGlobalCount)) {
    const abi::Variable *variable = ImageRegistry::instance().findVariable(symbol, owner);
    if (!variable)
      fail(sycl::errc::build, std::string("Device code uses the device_global '") + symbol +
                                  "', which no host code defines.");
    addresses.push_back(deviceGlobalAddress(variable->hostAddress, variable->size, device));
  }
  return uploadToDevice(std::as_bytes(std::span(addresses)), device.native);
}

LoadedImage::Variant LoadedImage::makeVariant(const Bytes &constants) {
  if (!code)
    code.emplace(image);
  if (device.properties.nativeSpecializationConstants)
    return {.program = device.native.load(image, code->bytes(), constants)};
  return {.program = variants.empty() ? device.native.load(image, code->bytes(), {})
                                      : variants.begin()->second.program,
          .constants = uploadToDevice(constants, device.native)};
}

} // namespace dpcxx::runtime
