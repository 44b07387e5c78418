#include "phases/target.hpp"

namespace dpcxx {

namespace {
struct Names {
  TargetKind kind;
  llvm::StringLiteral name, triple;
};
} // namespace

constexpr Names AllNames[] = {
    {TargetKind::Spir64, "spir64", "spir64-unknown-unknown"},
    {TargetKind::Nvptx, "nvptx64", "nvptx64-nvidia-cuda"},
    {TargetKind::NativeCpu, "native_cpu", "native_cpu"},
};

llvm::StringRef nameOf(TargetKind kind) { return AllNames[static_cast<int>(kind)].name; }

llvm::StringRef tripleOf(TargetKind kind) { return AllNames[static_cast<int>(kind)].triple; }

std::optional<TargetKind> targetKindNamed(llvm::StringRef name) {
  for (const Names &names : AllNames)
    if (name == names.name || name == names.triple)
      return names.kind;
  return std::nullopt;
}

std::string Target::passName() const {
  return nameOf(kind).str() + (architecture.empty() ? "" : "-" + architecture);
}

std::optional<unsigned> computeCapabilityOf(llvm::StringRef architecture) {
  unsigned capability = 0;
  if (!architecture.consume_front("sm_") || architecture.consumeInteger(10, capability))
    return std::nullopt;
  if (!architecture.empty() && architecture != "a" && architecture != "f")
    return std::nullopt;
  return capability;
}

} // namespace dpcxx
