#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace dpcxx {

enum class TargetKind { Spir64, Nvptx, NativeCpu };

/// What one device pass compiles for.
struct Target {
  TargetKind kind = TargetKind::Spir64;
  /// Such as "sm_90". Empty for kinds without architectures, and until the default is chosen.
  std::string architecture;

  bool operator==(const Target &) const = default;
  /// Names the pass in messages, traces and bundles, such as "nvptx64-sm_90".
  std::string passName() const;
};

/// The short name that steps, fat objects and images use: "spir64", "nvptx64" or "native_cpu".
llvm::StringRef nameOf(TargetKind);
/// The name that DPC++ prints and puts into file names.
llvm::StringRef tripleOf(TargetKind);
std::optional<TargetKind> targetKindNamed(llvm::StringRef name);

/// 90 for "sm_90" and "sm_90a"; empty if the text has another form.
std::optional<unsigned> computeCapabilityOf(llvm::StringRef architecture);

} // namespace dpcxx
