#include "runtime/src/programs/kernel_resolution.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/platform/aspects.hpp"
#include "runtime/src/programs/loaded_image.hpp"
#include "runtime/src/programs/mismatch_report.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace dpcxx::runtime {

/// A link in a list that only grows while the kernel's library is open, and is read unlocked.
struct LaunchShortcut {
  const DeviceState &device;
  const PreparedKernel &kernel;
  LaunchShortcut *next;
};

namespace {

using ImagesByKey = std::map<std::pair<const ImageRecord *, const DeviceState *>, LoadedImage>;

struct LoadedImages {
  ForkSafeMutex mutex;
  ImagesByKey images;
  /// Those of lost devices, which cannot even be destroyed.
  std::vector<ImagesByKey::node_type> lost;
} &loaded = *new LoadedImages;

LoadedImage &loadedImage(const std::shared_ptr<ImageRecord> &record, DeviceState &device) {
  const std::lock_guard lock(loaded.mutex);
  return loaded.images.try_emplace({record.get(), &device}, record, device).first->second;
}

template <typename Test> void unloadIf(const Test &test) {
  std::vector<ImagesByKey::node_type> unloaded;
  const std::lock_guard lock(loaded.mutex);
  for (auto next = loaded.images.begin(); next != loaded.images.end();) {
    const auto each = next++;
    if (const auto [record, device] = each->first; test(record, device))
      (device->isLost() ? loaded.lost : unloaded).push_back(loaded.images.extract(each));
  }
}

std::optional<KernelImage> bestImage(const KernelRecord &kernel, const DeviceState &device) {
  std::optional<KernelImage> best;
  unsigned bestSuitability = 0;
  for (const KernelImage &each : ImageRegistry::instance().imagesOf(kernel))
    if (unsigned suitability = device.native.suitability(each.record->image);
        suitability > bestSuitability) {
      best = each;
      bestSuitability = suitability;
    }
  return best;
}

/// What the kernel needs and the device lacks; empty if nothing.
std::string unmetNeed(const abi::Kernel &kernel, const DeviceState &device) {
  if (uint64_t missing = kernel.requiredAspects & ~device.aspects)
    return std::string("the aspect ") + nameOf(aspectsIn(missing).front());

  const DeviceProperties &limits = device.properties;
  if (kernel.requiredSubGroupSize && kernel.requiredSubGroupSize != limits.unlistedSubGroupSize &&
      std::ranges::count(limits.subGroupSizes, kernel.requiredSubGroupSize) == 0)
    return "sub-groups of size " + std::to_string(kernel.requiredSubGroupSize);

  const uint32_t *size = kernel.requiredWorkGroupSize;
  bool fits = double(size[0]) * size[1] * size[2] <= double(limits.maxWorkGroupSize);
  for (size_t axis = 0; axis < 3; ++axis)
    fits &= size[axis] <= limits.maxWorkItemSizes[axis];
  return fits ? "" : "work-groups of size " + requiredWorkGroupSizeText(kernel);
}

const PreparedKernel *findShortcut(const KernelRecord &kernel, const DeviceState &device,
                                   const SpecializationValues *values) {
  for (auto *each = kernel.shortcuts.load(std::memory_order_acquire); each; each = each->next)
    if (&each->device == &device) {
      bool specialized = values && !values->empty() &&
                         (each->kernel.description.flags & abi::UsesSpecializationConstants);
      return specialized ? nullptr : &each->kernel;
    }
  return nullptr;
}

} // namespace

std::string requiredWorkGroupSizeText(const abi::Kernel &kernel) {
  std::string text;
  for (uint32_t axis = kernel.requiredWorkGroupDimensions; axis-- > 0;)
    text += std::to_string(kernel.requiredWorkGroupSize[axis]) + (axis ? "," : "");
  return text;
}

void unload(const ImageRecord &record) {
  for (KernelRecord *kernel : record.kernels)
    for (LaunchShortcut *shortcut = kernel->shortcuts.exchange(nullptr); shortcut;)
      delete std::exchange(shortcut, shortcut->next);
  unloadIf([&](const ImageRecord *each, const DeviceState *) { return each == &record; });
  releaseDeviceGlobals(&record);
}

void unloadFrom(const DeviceState &device) {
  unloadIf([&](const ImageRecord *, const DeviceState *each) { return each == &device; });
}

bool canRun(const DeviceState &device, const abi::Image &image, const abi::Kernel &kernel) {
  return device.native.suitability(image) != 0 && unmetNeed(kernel, device).empty();
}

std::optional<KernelImage> compatibleImage(const KernelRecord &kernel, const DeviceState &device) {
  std::optional<KernelImage> best = bestImage(kernel, device);
  return best && unmetNeed(*best->kernel, device).empty() ? best : std::nullopt;
}

PreparedKernelPtr prepareKernel(KernelRecord &kernel, DeviceState &device,
                                const SpecializationValues *values) {
  if (const PreparedKernel *known = findShortcut(kernel, device, values))
    return uncounted(*known);

  std::optional<KernelImage> best = bestImage(kernel, device);
  if (!best)
    fail(sycl::errc::kernel_not_supported, explainNoImage(kernel, device));
  if (std::string need = unmetNeed(*best->kernel, device); !need.empty())
    fail(sycl::errc::kernel_not_supported, "The kernel '" + kernel.displayName + "' needs " + need +
                                               ", which the device '" + device.properties.name +
                                               "' does not support.");

  if (!(best->kernel->flags & abi::UsesSpecializationConstants) || (values && values->empty()))
    values = nullptr;
  PreparedKernelPtr prepared = loadedImage(best->record, device).prepare(*best->kernel, values);
  // A device in a context of the user's may be closed before the library is.
  if (!values && !device.original) {
    auto *shortcut = new LaunchShortcut{device, *prepared, kernel.shortcuts.load()};
    while (!kernel.shortcuts.compare_exchange_weak(shortcut->next, shortcut)) {
    }
  }
  return prepared;
}

PreparedKernelPtr prepareKernel(abi::KernelHandle &handle, DeviceState &device,
                                const SpecializationValues *values) {
  std::atomic_ref resolved(handle.resolved);
  if (auto *kernel = static_cast<KernelRecord *>(resolved.load(std::memory_order_acquire)))
    if (const PreparedKernel *known = findShortcut(*kernel, device, values))
      return uncounted(*known);
  KernelRecord &kernel = ImageRegistry::instance().findBySymbol(handle);
  resolved.store(&kernel, std::memory_order_release);
  return prepareKernel(kernel, device, values);
}

} // namespace dpcxx::runtime
