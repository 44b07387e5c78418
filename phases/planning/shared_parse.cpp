#include "phases/planning/planning.hpp"

namespace dpcxx::planning {

std::vector<size_t> leadersOf(const SourceFacts &facts, llvm::ArrayRef<BoundTarget> targets,
                              size_t follower) {
  const Target *own = targets[follower].target;
  std::optional<size_t> head;
  for (const auto &[index, bound] : llvm::enumerate(targets)) {
    const TargetTraits &traits = bound.target->traits;
    // A target that runs on the host has the macros of the default one, which so serves the most.
    if (!traits.runsOnHost && facts.device.at(bound.target).parsed == facts.device.at(own).parsed &&
        (!head || (traits.isDefault && !targets[*head].target->traits.isDefault)))
      head = index;
  }
  if (!head || head == follower)
    return {};
  // Code that tells a target from the others seldom tells its architectures apart.
  const size_t sibling =
      llvm::find_if(targets, [&](const BoundTarget &bound) { return bound.target == own; }) -
      targets.begin();
  if (sibling == follower || sibling == head)
    return {*head};
  return {*head, sibling};
}

} // namespace dpcxx::planning
