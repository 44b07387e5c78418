#include "runtime/src/programs/early_loading.hpp"

#include "runtime/src/programs/kernel_resolution.hpp"
#include "runtime/src/programs/main_program.hpp"

#include <atomic>

namespace dpcxx::runtime {

/// A larger program is unlikely to run all its kernels.
constexpr size_t MaxKernels = 64;

/// Those of libraries are left out: most are never used, and another thread may be closing one.
static std::vector<KernelRecord *> candidatesFor(const DeviceState &device) {
  std::vector<KernelRecord *> kernels;
  for (const auto &record : ImageRegistry::instance().images()) {
    if (!isInMainProgram(&record->image) || !device.native.wantsEarlyLoad(record->image))
      continue;
    for (KernelRecord *kernel : record->kernels)
      if (const auto best = compatibleImage(*kernel, device); best && best->record == record)
        kernels.push_back(kernel);
    if (kernels.size() > MaxKernels)
      return {};
  }
  return kernels;
}

void loadEarly(DeviceState &device) {
  if (std::atomic_ref(device.hasLoadedEarly).exchange(true) ||
      !ImageRegistry::instance().anyImage(
          [&](const abi::Image &image) { return device.native.wantsEarlyLoad(image); }))
    return;
  for (KernelRecord *kernel : candidatesFor(device))
    try {
      prepareKernel(*kernel, device, nullptr);
    } catch (const sycl::exception &) {
      return;
    }
}

} // namespace dpcxx::runtime
