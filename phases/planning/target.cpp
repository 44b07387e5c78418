#include "phases/planning/target.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx {

llvm::Expected<const Target *> findTarget(llvm::ArrayRef<const Target *> targets,
                                          llvm::StringRef name) {
  std::vector<llvm::StringRef> triples;
  for (const Target *target : targets) {
    if (name == target->traits.name || name == target->traits.triple)
      return target;
    triples.push_back(target->traits.triple);
  }
  return llvm::createStringError("unknown target '" + name + "'; the targets are " +
                                 llvm::join(triples, ", "));
}

TargetName BoundTarget::name() const {
  return {target->traits.name.str(), target->traits.triple.str(), architecture};
}

} // namespace dpcxx
