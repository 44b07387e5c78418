#include "driver/options/target_options.hpp"

#include "driver/options/option_table.hpp"
#include "driver/options/response_files.hpp"
#include "phases/planning/target.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/Arg.h>

namespace dpcxx {

using namespace options;
using llvm::createStringError;
using llvm::StringRef;
using llvm::opt::Arg;

namespace {

class TargetReader {
public:
  TargetReader(const llvm::opt::ArgList &arguments, Request &request,
               std::vector<Diagnostic> &warnings)
      : arguments(arguments), request(request), warnings(warnings) {}

  llvm::Error readTargets();
  llvm::Error readAddressedOptions();
  llvm::Error readRelaxations(bool fastMath);

private:
  using Targets = std::vector<const Target *>;

  llvm::Expected<BoundTarget> parseArchitecture(StringRef name) const;
  llvm::Expected<BoundTarget> parseTarget(StringRef name) const;
  void addDefaultTargets();
  void addArchitecture(const BoundTarget &);
  Targets namedTargets() const;
  llvm::Expected<Targets> addressees(const Arg &) const;
  llvm::Error addBackendWords(const Target &, const Arguments &);

  const llvm::opt::ArgList &arguments;
  Request &request;
  std::vector<Diagnostic> &warnings;
};

} // namespace

llvm::Expected<BoundTarget> TargetReader::parseArchitecture(StringRef name) const {
  // Several targets may know a name, such as "native".
  for (const BoundTarget &named : request.targets)
    if (named.target->isArchitecture(name))
      return BoundTarget{named.target, name.str()};
  std::string hints;
  for (const Target *target : request.knownTargets) {
    if (target->isArchitecture(name))
      return BoundTarget{target, name.str()};
    if (!target->traits.architectureHint.empty())
      hints += "; " + target->traits.architectureHint.str();
  }
  return createStringError("unknown architecture '" + name + "'" + hints);
}

llvm::Expected<BoundTarget> TargetReader::parseTarget(StringRef name) const {
  llvm::Expected<const Target *> named = findTarget(request.knownTargets, name);
  if (named)
    return BoundTarget{*named, ""};
  std::string unknown = llvm::toString(named.takeError());
  for (const Target *target : request.knownTargets) {
    if (const std::optional<std::string> architecture = target->matchAlias(name))
      return BoundTarget{target, *architecture};
    if (!target->traits.aliasPattern.empty())
      unknown += " and " + target->traits.aliasPattern.str();
  }
  return createStringError(unknown);
}

void TargetReader::addDefaultTargets() {
  for (const Target *target : request.knownTargets)
    if (target->traits.isDefault)
      request.targets.push_back({target, ""});
  // One output, or one format, cannot serve several targets.
  if (request.sides == Sides::DeviceOnly &&
      (!request.output.empty() || request.deviceFormat != DeviceFormat::LlvmIr))
    request.targets.resize(1);
}

void TargetReader::addArchitecture(const BoundTarget &bound) {
  if (!std::exchange(request.targetsNamed, true))
    request.targets.clear();
  const BoundTarget unbound{bound.target, ""};
  if (llvm::is_contained(request.targets, bound))
    llvm::erase(request.targets, unbound);
  else if (const auto open = llvm::find(request.targets, unbound); open != request.targets.end())
    *open = bound;
  else
    request.targets.push_back(bound);
}

llvm::Error TargetReader::readTargets() {
  if (const Arg *list = arguments.getLastArg(OPT_targets)) {
    if (list->getNumValues() == 0)
      return createStringError("-fsycl-targets= names no target");
    request.targetsNamed = true;
    for (const StringRef name : list->getValues()) {
      llvm::Expected<BoundTarget> bound = parseTarget(name);
      if (!bound)
        return bound.takeError();
      if (llvm::is_contained(request.targets, *bound))
        warnings.push_back({.severity = Severity::Warning,
                            .message = "target '" + name.str() + "' is named more than once"});
      else
        request.targets.push_back(*bound);
    }
  } else {
    addDefaultTargets();
  }
  for (const std::string &name : arguments.getAllArgValues(OPT_offload_arch)) {
    llvm::Expected<BoundTarget> bound = parseArchitecture(name);
    if (!bound)
      return bound.takeError();
    addArchitecture(*bound);
  }
  return llvm::Error::success();
}

/// Where none is named, the first default target stands for DPC++'s only one.
TargetReader::Targets TargetReader::namedTargets() const {
  if (!request.targetsNamed)
    return {request.targets.front().target};
  Targets targets;
  for (const BoundTarget &bound : request.targets)
    if (!llvm::is_contained(targets, bound.target))
      targets.push_back(bound.target);
  return targets;
}

llvm::Expected<TargetReader::Targets> TargetReader::addressees(const Arg &argument) const {
  const llvm::opt::Option option = argument.getOption();
  if (argument.getNumValues() < 2 && option.matches(OPT_for_targets))
    return request.knownTargets.vec();
  if (!request.sycl)
    return Targets();
  const Targets named = namedTargets();
  if (argument.getNumValues() == 1) {
    if (named.size() > 1 && !option.matches(OPT_Xs) && !option.matches(OPT_Xs_joined))
      return createStringError("with several targets, '" + argument.getSpelling() +
                               "' must name one, as in " + argument.getSpelling() + "=" +
                               named.front()->traits.triple);
    return named;
  }
  llvm::Expected<BoundTarget> bound = parseTarget(argument.getValue(0));
  if (!bound)
    return bound.takeError();
  if (request.targetsNamed && !llvm::is_contained(named, bound->target)) {
    warnings.push_back({.severity = Severity::Warning,
                        .message = "argument unused, since -fsycl-targets lacks its target: '" +
                                   argument.getAsString(arguments) + "'"});
    return Targets();
  }
  return Targets{bound->target};
}

llvm::Error TargetReader::addBackendWords(const Target &target, const Arguments &words) {
  for (StringRef word : words) {
    if (word.consume_front("--cuda-gpu-arch=") || word.consume_front("--offload-arch=")) {
      for (const StringRef name : llvm::split(word, ',')) {
        llvm::Expected<BoundTarget> bound = target.isArchitecture(name)
                                                ? BoundTarget{&target, name.str()}
                                                : parseArchitecture(name);
        if (!bound)
          return bound.takeError();
        if (bound->target != &target)
          return createStringError("'" + name + "' is no architecture of " + target.traits.triple +
                                   "; add " + bound->name().triple + " to -fsycl-targets");
        addArchitecture(*bound);
      }
    } else if (llvm::Error error =
                   target.addBackendOption(word, request.targetOptions[&target].code)) {
      return error;
    }
  }
  return llvm::Error::success();
}

/// The words that an option passes on.
static Arguments valuesOf(const Arg &argument) {
  if (argument.getNumValues() == 0)
    return {};
  const std::string value = argument.getValues().back();
  if (argument.getOption().matches(OPT_Xs_joined))
    return {"-" + value};
  return argument.getOption().getMetaVar().ends_with("<args>") ? splitWords(value)
                                                               : Arguments{value};
}

llvm::Error TargetReader::readAddressedOptions() {
  for (const Arg *argument : arguments.filtered(
           OPT_target_frontend, OPT_target_frontend_eq, OPT_target_backend, OPT_target_backend_eq,
           OPT_target_linker, OPT_target_linker_eq, OPT_Xs, OPT_Xs_joined, OPT_for_targets)) {
    llvm::Expected<Targets> targets = addressees(*argument);
    if (!targets)
      return targets.takeError();
    const llvm::opt::Option option = argument->getOption();
    Arguments values = valuesOf(*argument);
    for (const Target *target : *targets) {
      if (option.matches(OPT_target_backend_eq) || option.matches(OPT_target_linker_eq))
        if (const auto implied = target->matchAlias(argument->getValue(0));
            implied && !implied->empty())
          target->restrictBackendOptions(values, *implied);
      TargetOptions &own = request.targetOptions[target];
      if (option.matches(OPT_for_targets))
        target->readOption(option.getPrefixedName(), values, own);
      else if (option.matches(OPT_target_frontend) || option.matches(OPT_target_frontend_eq))
        llvm::append_range(own.frontend, values);
      else if (llvm::Error error = addBackendWords(*target, values))
        return error;
    }
  }
  return llvm::Error::success();
}

llvm::Error TargetReader::readRelaxations(bool fastMath) {
  std::optional<unsigned> inlineThreshold;
  if (const Arg *threshold = arguments.getLastArg(OPT_inline_threshold);
      threshold && StringRef(threshold->getValue()).getAsInteger(10, inlineThreshold.emplace()))
    return createStringError("invalid number in '" + threshold->getAsString(arguments) + "'");
  for (const Target *target : request.knownTargets) {
    step::Relaxations &relaxations = request.targetOptions[target].code.relaxations;
    relaxations.fastMath = fastMath;
    relaxations.inlineThreshold = inlineThreshold;
  }
  return llvm::Error::success();
}

llvm::Error readTargetOptions(const llvm::opt::ArgList &arguments, bool fastMath, Request &request,
                              std::vector<Diagnostic> &warnings) {
  TargetReader reader(arguments, request, warnings);
  // --version and --doctor still need to know where the toolkits are.
  if (!request.sycl)
    return reader.readAddressedOptions();
  if (llvm::Error error = reader.readTargets())
    return error;
  if (llvm::Error error = reader.readAddressedOptions())
    return error;
  for (const BoundTarget &bound : request.targets)
    if (const TargetTraits &traits = bound.target->traits;
        request.deviceFormat == DeviceFormat::Assembly && traits.moduleType)
      return createStringError(
          traits.name + " has no assembly form; use -fsycl-device-obj=" + traits.moduleType->name);
  for (const Target *target : request.knownTargets)
    target->finishOptions(request.targetOptions[target], warnings);
  return reader.readRelaxations(fastMath);
}

} // namespace dpcxx
