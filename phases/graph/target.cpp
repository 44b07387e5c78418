#include "phases/graph/target.hpp"

#include "phases/planning/target_rules.hpp"

namespace dpcxx {

namespace {
struct Registration {
  llvm::StringLiteral name;
  const TargetRules &(*rules)();
};
} // namespace

constexpr Registration Registrations[] = {
#define DPCXX_TARGET(kind, name, format, rules) {name, rules},
#include "phases/planning/targets.def"
};

const TargetRules &rulesOf(TargetKind kind) {
  return Registrations[static_cast<int>(kind)].rules();
}

llvm::StringRef nameOf(TargetKind kind) { return Registrations[static_cast<int>(kind)].name; }

llvm::StringRef tripleOf(TargetKind kind) { return rulesOf(kind).triple(); }

std::optional<TargetKind> targetKindNamed(llvm::StringRef name) {
  for (const TargetKind kind : AllTargetKinds)
    if (name == nameOf(kind) || name == tripleOf(kind))
      return kind;
  return std::nullopt;
}

std::string listOfTargets() {
  std::string list;
  for (const TargetKind kind : AllTargetKinds)
    list += (list.empty() ? "" : ", ") + tripleOf(kind).str();
  return list;
}

std::string Target::passName() const {
  return nameOf(kind).str() + (architecture.empty() ? "" : "-" + architecture);
}

} // namespace dpcxx
