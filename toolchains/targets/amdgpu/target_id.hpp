// AMD names an architecture by a *target ID*: a processor, and the modes that the code relies on.
#pragma once

#include "runtime/abi/hip_kernel.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/TargetParser.h>

#include <map>
#include <optional>

namespace dpcxx::amdgpu {

inline constexpr llvm::StringLiteral Triple = "amdgcn-amd-amdhsa";

struct TargetId {
  std::string processor;
  /// '+' or '-'. Code runs in both modes of a feature that is not here.
  std::map<std::string, char> features;

  /// Reads "gfx90a" or "gfx90a:xnack+". Processors before gfx900 are out of ROCm's support.
  static std::optional<TargetId> parse(llvm::StringRef text) {
    using enum sycl::ext::oneapi::experimental::architecture;
    TargetId id{.processor = text.split(':').first.str()};
    if (abi::amdArchitectureOf(id.processor) < amd_gpu_gfx900 ||
        llvm::AMDGPU::parseArchAMDGCN(id.processor) == llvm::AMDGPU::GK_NONE)
      return std::nullopt;
    for (const llvm::StringRef word : llvm::drop_begin(llvm::split(text, ':'))) {
      if (!word.ends_with("+") && !word.ends_with("-"))
        return std::nullopt;
      const llvm::StringRef name = word.drop_back();
      const bool exists = (name == "xnack" && id.has(llvm::AMDGPU::FEATURE_XNACK)) ||
                          (name == "sramecc" && id.has(llvm::AMDGPU::FEATURE_SRAMECC));
      if (!exists || !id.features.emplace(name, word.back()).second)
        return std::nullopt;
    }
    return id;
  }

  /// With the features in alphabetical order, as HIP writes them.
  std::string text() const {
    std::string result = processor;
    for (const auto &[name, mode] : features)
      result += ":" + name + mode;
    return result;
  }

  /// HIP runs each processor at its default size.
  uint32_t wavefrontSize() const { return has(llvm::AMDGPU::FEATURE_WAVE32) ? 32 : 64; }

  bool has(llvm::AMDGPU::ArchFeatureKind feature) const {
    return llvm::AMDGPU::getArchAttrAMDGCN(llvm::AMDGPU::parseArchAMDGCN(processor)) & feature;
  }
};

} // namespace dpcxx::amdgpu
