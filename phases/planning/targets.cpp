#include "phases/planning/planning.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx::planning {

static void addOnce(std::vector<BoundTarget> &targets, const BoundTarget &bound) {
  if (!llvm::is_contained(targets, bound))
    targets.push_back(bound);
}

/// Replaces "native" and a missing architecture by real ones; `held` takes the default's place.
static llvm::Expected<std::vector<BoundTarget>>
chooseArchitectures(const Request &request, const Installation &installation,
                    llvm::ArrayRef<BoundTarget> held) {
  std::vector<BoundTarget> targets;
  for (const BoundTarget &bound : request.targets) {
    Arguments heldArchitectures;
    for (const BoundTarget &candidate : held)
      if (candidate.target == bound.target)
        heldArchitectures.push_back(candidate.architecture);
    llvm::Expected<Arguments> architectures =
        bound.target->chooseArchitectures(bound.architecture, heldArchitectures, installation);
    if (!architectures)
      return architectures.takeError();
    for (const std::string &architecture : *architectures)
      addOnce(targets, {bound.target, architecture});
  }
  return targets;
}

static llvm::Expected<std::vector<BoundTarget>> checked(const Request &request,
                                                        const Installation &installation,
                                                        std::vector<BoundTarget> targets) {
  for (const BoundTarget &bound : targets)
    if (llvm::Error error = bound.target->checkTools(bound.architecture, request, installation))
      return error;
  return targets;
}

llvm::Expected<std::vector<BoundTarget>> compileTargets(const Request &request,
                                                        const Installation &installation) {
  llvm::Expected<std::vector<BoundTarget>> targets = chooseArchitectures(request, installation, {});
  return targets ? checked(request, installation, std::move(*targets)) : targets.takeError();
}

static std::vector<BoundTarget> targetsOf(const FatInput &input) {
  std::vector<BoundTarget> targets;
  for (const FatInput::Unit &unit : input.units)
    addOnce(targets, unit.target);
  return targets;
}

static llvm::Error checkHolds(const FatInput &input, const BoundTarget &bound,
                              const Request &request) {
  const std::vector<BoundTarget> held = targetsOf(input);
  const bool anyArchitectureServes =
      llvm::is_contained(request.targets, BoundTarget{bound.target, ""});
  if (llvm::any_of(held, [&](const BoundTarget &candidate) {
        return anyArchitectureServes ? candidate.target == bound.target : candidate == bound;
      }))
    return llvm::Error::success();
  const std::string &member = input.units.front().member;
  return llvm::createStringError(
      "'" + input.path + (member.empty() ? "" : "(" + member + ")") + "' has no device code for " +
      bound.name().passName() + "; it holds " +
      llvm::join(
          llvm::map_range(held, [](const BoundTarget &each) { return each.name().passName(); }),
          ", ") +
      ". Compile it for that target, or link without naming targets");
}

llvm::Expected<std::vector<BoundTarget>> linkTargets(const Request &request,
                                                     const Installation &installation) {
  std::vector<BoundTarget> held;
  if (llvm::any_of(request.inputs, [](const Input &input) {
        return input.kind == Input::Kind::SyclSource || input.language == "ir" ||
               input.language == "assembler";
      }))
    if (llvm::Error error = compileTargets(request, installation).moveInto(held))
      return error;
  for (const FatInput &input : installation.fatInputs)
    for (const BoundTarget &bound : targetsOf(input))
      addOnce(held, bound);
  for (const Input &input : request.inputs)
    if (input.kind == Input::Kind::DeviceModule)
      addOnce(held, {input.target, ""});
  if (!request.targetsNamed || held.empty())
    return checked(request, installation, std::move(held));

  llvm::Expected<std::vector<BoundTarget>> named = chooseArchitectures(request, installation, held);
  if (!named)
    return named.takeError();
  for (const FatInput &input : installation.fatInputs)
    for (const BoundTarget &bound : *named)
      if (llvm::Error error = checkHolds(input, bound, request))
        return error;
  return checked(request, installation, std::move(*named));
}

} // namespace dpcxx::planning
