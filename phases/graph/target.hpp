#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace dpcxx {

enum class TargetKind {
#define DPCXX_TARGET(kind, name, format, rules) kind,
#include "phases/planning/targets.def"
};

inline constexpr TargetKind AllTargetKinds[] = {
#define DPCXX_TARGET(kind, name, format, rules) TargetKind::kind,
#include "phases/planning/targets.def"
};

/// What one device pass compiles for.
struct Target {
  TargetKind kind = TargetKind::Spir64;
  /// Such as "sm_90". Empty for kinds without architectures, and until the default is chosen.
  std::string architecture;

  bool operator==(const Target &) const = default;
  /// Names the pass in messages, traces and bundles, such as "nvptx64-sm_90".
  std::string passName() const;
};

/// The short name that steps, fat objects and images use, such as "nvptx64".
llvm::StringRef nameOf(TargetKind);
/// The name that DPC++ prints and puts into file names.
llvm::StringRef tripleOf(TargetKind);
std::optional<TargetKind> targetKindNamed(llvm::StringRef name);
/// All triples, for a message.
std::string listOfTargets();

} // namespace dpcxx
