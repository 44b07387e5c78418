#include "phases/planning/planning.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx::planning {

/// Serves when ptxas does not list its architectures: CUDA 10 to 13 all have it.
constexpr const char *FallbackArchitecture = "sm_75";

static void addOnce(std::vector<Target> &targets, const Target &target) {
  if (!llvm::is_contained(targets, target))
    targets.push_back(target);
}

static llvm::Error checkTools(const Request &request, const Installation &installation,
                              const Target &target) {
  if (target.kind == TargetKind::Spir64 && request.useSpirvTranslator &&
      installation.spirvTranslator.empty())
    return llvm::createStringError(
        "cannot find llvm-spirv, which -fno-sycl-use-spirv-backend-for-spirv-gen needs; run "
        "scripts/setup or put it on the PATH");
  if (target.kind != TargetKind::Nvptx)
    return llvm::Error::success();
  if (!installation.cuda)
    return llvm::createStringError("cannot find a CUDA toolkit, which the target "
                                   "nvptx64-nvidia-cuda needs; name one with --cuda-path=DIR\n" +
                                   installation.cudaAbsence);
  const std::vector<std::string> &supported = installation.cuda->architectures;
  if (!supported.empty() && !llvm::is_contained(supported, target.architecture))
    return llvm::createStringError("the CUDA toolkit in '" + installation.cuda->root +
                                   "' does not support '" + target.architecture +
                                   "'; it supports " + llvm::join(supported, ", "));
  return llvm::Error::success();
}

/// Replaces "native" and a missing architecture by real ones; `held` takes the default's place.
static llvm::Expected<std::vector<Target>> chooseArchitectures(const Request &request,
                                                               const Installation &installation,
                                                               llvm::ArrayRef<Target> held) {
  std::vector<Target> targets;
  for (const Target &target : request.targets) {
    std::vector<std::string> architectures = {target.architecture};
    if (target.architecture == "native") {
      architectures = installation.localGpuArchitectures;
      if (architectures.empty())
        return llvm::createStringError("--offload-arch=native finds no NVIDIA GPU on this machine; "
                                       "name an architecture, such as --offload-arch=sm_90");
    } else if (target.kind == TargetKind::Nvptx && target.architecture.empty()) {
      architectures.clear();
      for (const Target &candidate : held)
        if (candidate.kind == target.kind)
          architectures.push_back(candidate.architecture);
      const bool toolkitSays = installation.cuda && !installation.cuda->architectures.empty();
      if (architectures.empty())
        architectures = {toolkitSays ? installation.cuda->architectures.front()
                                     : FallbackArchitecture};
    }
    for (const std::string &architecture : architectures)
      addOnce(targets, {target.kind, architecture});
  }
  return targets;
}

static llvm::Expected<std::vector<Target>>
checked(const Request &request, const Installation &installation, std::vector<Target> targets) {
  for (const Target &target : targets)
    if (llvm::Error error = checkTools(request, installation, target))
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
  return llvm::createStringError(
      "'" + input.path + "' has no device code for " + target.passName() + "; it holds " +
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
