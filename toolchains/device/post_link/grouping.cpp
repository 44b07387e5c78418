#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"

#include <map>
#include <tuple>

namespace dpcxx {

/// Images compile in parallel and load on first use, so `auto` keeps them small.
constexpr size_t MaxKernelsInAutomaticImage = 64;

/// Kernels of different keys stay apart: a device that cannot build one must still run the other.
using GroupKey = std::tuple<llvm::StringRef, uint64_t, std::array<uint32_t, 3>, uint32_t>;

static GroupKey keyOf(const llvm::Function &kernel) {
  const KernelRecord record = getKernelRecord(kernel).value_or(KernelRecord());
  return {unitOf(kernel), record.requiredAspects, record.requiredWorkGroupSize,
          record.requiredSubGroupSize};
}

std::vector<KernelGroup> groupKernels(llvm::Module &module, SplitMode mode) {
  const size_t capacity = mode == SplitMode::PerKernel ? 1
                          : mode == SplitMode::Auto    ? MaxKernelsInAutomaticImage
                                                       : SIZE_MAX;
  std::vector<KernelGroup> groups;
  std::map<GroupKey, size_t> openGroups;
  for (llvm::Function *kernel : kernelsOf(module)) {
    const auto [open, isNew] =
        openGroups.try_emplace(mode == SplitMode::Off ? GroupKey() : keyOf(*kernel));
    if (isNew || groups[open->second].size() == capacity) {
      open->second = groups.size();
      groups.emplace_back();
    }
    groups[open->second].push_back(kernel);
  }
  return groups;
}

} // namespace dpcxx
