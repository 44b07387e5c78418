#include "phases/planning/planning.hpp"
#include "phases/planning/target_rules.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx::planning {

static void addOnce(std::vector<Target> &targets, const Target &target) {
  if (!llvm::is_contained(targets, target))
    targets.push_back(target);
}

/// Replaces "native" and a missing architecture by real ones; `held` takes the default's place.
static llvm::Expected<std::vector<Target>> chooseArchitectures(const Request &request,
                                                               const Installation &installation,
                                                               llvm::ArrayRef<Target> held) {
  std::vector<Target> targets;
  for (const Target &target : request.targets) {
    Arguments heldArchitectures;
    for (const Target &candidate : held)
      if (candidate.kind == target.kind)
        heldArchitectures.push_back(candidate.architecture);
    llvm::Expected<Arguments> architectures =
        rulesOf(target.kind)
            .chooseArchitectures(target.architecture, heldArchitectures, installation);
    if (!architectures)
      return architectures.takeError();
    for (const std::string &architecture : *architectures)
      addOnce(targets, {target.kind, architecture});
  }
  return targets;
}

static llvm::Expected<std::vector<Target>>
checked(const Request &request, const Installation &installation, std::vector<Target> targets) {
  for (const Target &target : targets)
    if (llvm::Error error = rulesOf(target.kind).checkTools(target, request, installation))
      return error;
  return targets;
}

llvm::Expected<std::vector<Target>> compileTargets(const Request &request,
                                                   const Installation &installation) {
  llvm::Expected<std::vector<Target>> targets = chooseArchitectures(request, installation, {});
  return targets ? checked(request, installation, std::move(*targets)) : targets.takeError();
}

static std::vector<Target> targetsOf(const FatInput &input) {
  std::vector<Target> targets;
  for (const FatInput::Unit &unit : input.units)
    addOnce(targets, unit.target);
  return targets;
}

static llvm::Error checkHolds(const FatInput &input, const Target &target, const Request &request) {
  const std::vector<Target> held = targetsOf(input);
  const bool anyArchitectureServes = llvm::is_contained(request.targets, Target{target.kind, ""});
  if (llvm::any_of(held, [&](const Target &candidate) {
        return anyArchitectureServes ? candidate.kind == target.kind : candidate == target;
      }))
    return llvm::Error::success();
  const std::string &member = input.units.front().member;
  return llvm::createStringError(
      "'" + input.path + (member.empty() ? "" : "(" + member + ")") + "' has no device code for " +
      target.passName() + "; it holds " +
      llvm::join(llvm::map_range(held, [](const Target &each) { return each.passName(); }), ", ") +
      ". Compile it for that target, or link without naming targets");
}

llvm::Expected<std::vector<Target>> linkTargets(const Request &request,
                                                const Installation &installation) {
  std::vector<Target> held;
  if (llvm::any_of(request.inputs, [](const Input &input) {
        return input.kind == Input::Kind::SyclSource || input.language == "ir" ||
               input.language == "assembler";
      }))
    if (llvm::Error error = compileTargets(request, installation).moveInto(held))
      return error;
  for (const FatInput &input : installation.fatInputs)
    for (const Target &target : targetsOf(input))
      addOnce(held, target);
  if (llvm::any_of(request.inputs,
                   [](const Input &input) { return input.kind == Input::Kind::DeviceModule; }))
    addOnce(held, {TargetKind::Spir64, ""});
  if (!request.targetsNamed || held.empty())
    return checked(request, installation, std::move(held));

  llvm::Expected<std::vector<Target>> named = chooseArchitectures(request, installation, held);
  if (!named)
    return named.takeError();
  for (const FatInput &input : installation.fatInputs)
    for (const Target &target : *named)
      if (llvm::Error error = checkHolds(input, target, request))
        return error;
  return checked(request, installation, std::move(*named));
}

} // namespace dpcxx::planning
