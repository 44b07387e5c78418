#include "runtime/src/programs/loaded_image.hpp"

#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/floating_point.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace dpcxx::runtime {

/// Shared by the images that a forked child may go on using, which are quick to load.
static std::mutex &forkSafeMutex = *new ForkSafeMutex(LockRank::LoadedImage);

PreparedKernelPtr LoadedImage::prepare(const abi::Kernel &description,
                                       const SpecializationValues *values) {
  device.throwIfLost();
  const Bytes defaults = layOutConstants(nullptr);
  Bytes constants = values ? layOutConstants(values) : defaults;
  const std::lock_guard lock(device.platform.backend.traits.survivesFork ? forkSafeMutex : mutex);
  if (constants != defaults && device.properties.nativeSpecializationConstants) {
    const std::shared_ptr<Variant> variant = specialize(constants);
    return {variant, &kernelIn(*variant, description)};
  }
  if (!withDefaults)
    withDefaults = load(defaults);
  const PreparedKernel &plain = kernelIn(*withDefaults, description);
  if (constants == defaults)
    return uncounted(plain);
  auto prepared = std::make_shared<PreparedKernel>(plain);
  prepared->constants = std::move(constants);
  return prepared;
}

const PreparedKernel &LoadedImage::kernelIn(Variant &variant, const abi::Kernel &description) {
  if (!variant.kernels.contains(&description))
    variant.kernels.emplace(&description,
                            PreparedKernel{variant.program->kernel(description), description,
                                           variant.constants.get(), record.get(),
                                           variant.program->nativeHandle()});
  return variant.kernels.at(&description);
}

std::shared_ptr<LoadedImage::Variant> LoadedImage::specialize(const Bytes &constants) {
  constexpr size_t MostKept = 256;
  const auto known = specialized.find(constants);
  std::shared_ptr<Variant> variant = known == specialized.end() ? nullptr : known->second.lock();
  if (!variant) {
    variant = std::make_shared<Variant>(load(constants));
    if (known != specialized.end())
      keptLimit = std::min(keptLimit + 1, MostKept);
    else if (specialized.size() >= 2 * MostKept)
      std::erase_if(specialized, [](const auto &each) { return each.second.expired(); });
    specialized[constants] = variant;
  }
  std::erase(kept, variant);
  kept.push_back(variant);
  if (kept.size() > keptLimit)
    kept.erase(kept.begin());
  return variant;
}

LoadedImage::Bytes LoadedImage::layOutConstants(const SpecializationValues *values) const {
  constexpr size_t WordSize = 4;
  const abi::Image &image = record->image;
  Bytes layout;
  for (const abi::SpecializationConstant &constant :
       std::span(image.specializationConstants, image.specializationConstantCount)) {
    const abi::Variable *variable =
        values ? ImageRegistry::instance().findVariable(constant.symbol, record->table.owner)
               : nullptr;
    size_t end = constant.offset + roundUp(constant.size, WordSize);
    layout.resize(std::max(layout.size(), end));
    std::memcpy(layout.data() + constant.offset,
                variable ? values->get(variable->hostAddress) : constant.defaultValue,
                constant.size);
  }
  return layout;
}

LoadedImage::Variant LoadedImage::load(const Bytes &constants) {
  if (!code)
    code.emplace(record->image);
  const DefaultFloatingPoint forDriversCompiler;
  if (device.properties.nativeSpecializationConstants)
    return {.program = device.native.load(record->image, code->bytes(), constants)};
  return {.program = device.native.load(record->image, code->bytes(), {}),
          .constants = uploadToDevice(constants, device)};
}

} // namespace dpcxx::runtime
