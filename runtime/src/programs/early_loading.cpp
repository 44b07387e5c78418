#include "runtime/src/programs/early_loading.hpp"

#include "runtime/src/programs/kernel_resolution.hpp"

#include <atomic>

#include <dlfcn.h>
#include <sys/auxv.h>

namespace dpcxx::runtime {

/// A larger program is unlikely to run all its kernels.
constexpr size_t MaxKernels = 64;

static const void *fileOf(const void *address) {
  Dl_info info = {};
  return dladdr(address, &info) ? info.dli_fbase : nullptr;
}

/// Those of libraries are left out: most are never used, and another thread may be closing one.
static std::vector<KernelRecord *> candidatesFor(const DeviceState &device) {
  const void *const program = fileOf(reinterpret_cast<const void *>(getauxval(AT_PHDR)));
  std::vector<KernelRecord *> kernels;
  for (const auto &record : ImageRegistry::instance().images()) {
    if (fileOf(&record->image) != program || !device.native.wantsEarlyLoad(record->image))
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
