#include "driver/options/target_options.hpp"

#include "driver/options/option_table.hpp"
#include "driver/options/response_files.hpp"
#include "phases/planning/target_rules.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/Arg.h>

namespace dpcxx {

using namespace options;
using llvm::createStringError;
using llvm::StringRef;

static llvm::Expected<Target> parseArchitecture(StringRef name) {
  for (const TargetKind kind : AllTargetKinds)
    if (rulesOf(kind).isArchitecture(name))
      return Target{kind, name.str()};
  if (name.starts_with("gfx"))
    return createStringError("architecture '" + name +
                             "' is not supported: dpcxx has no AMD target");
  return createStringError("unknown architecture '" + name + "'; NVIDIA's are written like sm_90");
}

static llvm::Expected<Target> parseTarget(StringRef name) {
  if (const std::optional<TargetKind> kind = targetKindNamed(name))
    return Target{*kind, ""};
  for (const TargetKind kind : AllTargetKinds)
    if (const std::optional<std::string> architecture = rulesOf(kind).matchAlias(name))
      return Target{kind, *architecture};
  const StringRef processor = name.split('-').first;
  if (processor == "spir64_gen" || name.starts_with("intel_gpu_"))
    return createStringError("target '" + name +
                             "' is not supported: it needs Intel's offline GPU compiler. Use "
                             "spir64, which the OpenCL driver compiles at run time");
  if (processor == "amdgcn" || name.starts_with("amd_gpu_"))
    return createStringError("target '" + name + "' is not supported: dpcxx has no AMD target");
  return createStringError("unknown target '" + name + "'; the targets are " + listOfTargets() +
                           " and nvidia_gpu_sm_NN");
}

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
  void addArchitecture(const Target &);
  std::vector<TargetKind> kinds() const;
  llvm::Expected<std::vector<TargetKind>> addressees(const llvm::opt::Arg &) const;
  llvm::Error addBackendWords(TargetKind, const Arguments &);

  const llvm::opt::ArgList &arguments;
  Request &request;
  std::vector<Diagnostic> &warnings;
};

} // namespace

void TargetReader::addArchitecture(const Target &target) {
  if (!std::exchange(request.targetsNamed, true))
    request.targets.clear();
  const auto open = llvm::find(request.targets, Target{target.kind, ""});
  if (llvm::is_contained(request.targets, target))
    llvm::erase(request.targets, Target{target.kind, ""});
  else if (open != request.targets.end())
    *open = target;
  else
    request.targets.push_back(target);
}

llvm::Error TargetReader::readTargets() {
  if (const llvm::opt::Arg *list = arguments.getLastArg(OPT_targets)) {
    if (list->getNumValues() == 0)
      return createStringError("-fsycl-targets= names no target");
    request.targetsNamed = true;
    for (const StringRef name : list->getValues()) {
      llvm::Expected<Target> target = parseTarget(name);
      if (!target)
        return target.takeError();
      if (llvm::is_contained(request.targets, *target))
        warnings.push_back({.severity = Severity::Warning,
                            .message = "target '" + name.str() + "' is named more than once"});
      else
        request.targets.push_back(*target);
    }
  } else {
    request.targets = {{TargetKind::Spir64, ""}};
    if (request.sides != Sides::DeviceOnly ||
        (request.output.empty() && request.deviceFormat == DeviceFormat::LlvmIr))
      request.targets.push_back({TargetKind::NativeCpu, ""});
  }
  for (const std::string &name : arguments.getAllArgValues(OPT_offload_arch)) {
    llvm::Expected<Target> target = parseArchitecture(name);
    if (!target)
      return target.takeError();
    addArchitecture(*target);
  }
  return llvm::Error::success();
}

std::vector<TargetKind> TargetReader::kinds() const {
  if (!request.targetsNamed)
    return {TargetKind::Spir64};
  std::vector<TargetKind> kinds;
  for (const Target &target : request.targets)
    if (!llvm::is_contained(kinds, target.kind))
      kinds.push_back(target.kind);
  return kinds;
}

llvm::Expected<std::vector<TargetKind>>
TargetReader::addressees(const llvm::opt::Arg &argument) const {
  const llvm::opt::Option option = argument.getOption();
  if (option.matches(OPT_Xptxas))
    return std::vector{TargetKind::Nvptx};
  if (option.matches(OPT_translator))
    return std::vector{TargetKind::Spir64};
  if (argument.getNumValues() == 1) {
    if (kinds().size() > 1 && !option.matches(OPT_Xs) && !option.matches(OPT_Xs_joined))
      return createStringError("with several targets, '" + argument.getSpelling() +
                               "' must name one, as in " + argument.getSpelling() + "=" +
                               tripleOf(kinds().front()));
    return kinds();
  }
  llvm::Expected<Target> target = parseTarget(argument.getValue(0));
  if (!target)
    return target.takeError();
  if (request.targetsNamed && !llvm::is_contained(kinds(), target->kind)) {
    warnings.push_back({.severity = Severity::Warning,
                        .message = "argument unused, since -fsycl-targets lacks its target: '" +
                                   argument.getAsString(arguments) + "'"});
    return std::vector<TargetKind>();
  }
  return std::vector{target->kind};
}

llvm::Error TargetReader::addBackendWords(TargetKind kind, const Arguments &words) {
  const TargetRules &rules = rulesOf(kind);
  for (StringRef word : words) {
    if (word.consume_front("--cuda-gpu-arch=") || word.consume_front("--offload-arch=")) {
      for (const StringRef name : llvm::split(word, ',')) {
        llvm::Expected<Target> target = parseArchitecture(name);
        if (!target)
          return target.takeError();
        if (target->kind != kind)
          return createStringError("'" + name + "' is no architecture of " + tripleOf(kind) +
                                   "; add " + tripleOf(target->kind) + " to -fsycl-targets");
        addArchitecture(*target);
      }
    } else if (llvm::Error error = rules.addBackendOption(word, request.targetOptions[kind].code)) {
      return error;
    }
  }
  return llvm::Error::success();
}

llvm::Error TargetReader::readAddressedOptions() {
  for (const llvm::opt::Arg *argument :
       arguments.filtered(OPT_target_frontend, OPT_target_frontend_eq, OPT_target_backend,
                          OPT_target_backend_eq, OPT_target_linker, OPT_target_linker_eq,
                          OPT_translator, OPT_translator_eq, OPT_Xs, OPT_Xs_joined, OPT_Xptxas)) {
    llvm::Expected<std::vector<TargetKind>> kinds = addressees(*argument);
    if (!kinds)
      return kinds.takeError();
    const unsigned id = argument->getOption().getID();
    const std::string value = argument->getValues().back();
    const Arguments words = id == OPT_Xptxas      ? Arguments{value}
                            : id == OPT_Xs_joined ? Arguments{"-" + value}
                                                  : splitWords(value);
    for (const TargetKind kind : *kinds) {
      if (id == OPT_target_frontend || id == OPT_target_frontend_eq)
        llvm::append_range(request.targetOptions[kind].frontend, words);
      else if (id == OPT_translator || id == OPT_translator_eq)
        llvm::append_range(request.targetOptions[kind].code.translator, words);
      else if (llvm::Error error = addBackendWords(kind, words))
        return error;
    }
  }
  if (arguments.hasArg(OPT_translator, OPT_translator_eq) && !request.useSpirvTranslator)
    warnings.push_back(
        {.severity = Severity::Warning,
         .message =
             "-Xspirv-translator is unused without -fno-sycl-use-spirv-backend-for-spirv-gen"});
  return llvm::Error::success();
}

llvm::Error TargetReader::readRelaxations(bool fastMath) {
  Arguments everywhere;
  if (fastMath)
    everywhere.push_back("--fast-math");
  if (const llvm::opt::Arg *threshold = arguments.getLastArg(OPT_inline_threshold)) {
    if (unsigned value = 0; StringRef(threshold->getValue()).getAsInteger(10, value))
      return createStringError("invalid number in '" + threshold->getAsString(arguments) + "'");
    everywhere.push_back(std::string("--inline-threshold=") + threshold->getValue());
  }
  for (const TargetKind kind : AllTargetKinds)
    request.targetOptions[kind].code.relaxations = everywhere;

  Arguments &nvptx = request.targetOptions[TargetKind::Nvptx].code.relaxations;
  if (!arguments.hasFlag(OPT_precise_divide, OPT_no_precise_divide, true))
    nvptx.push_back("--approximate-divide");
  if (!arguments.hasFlag(OPT_precise_sqrt, OPT_no_precise_sqrt, true))
    nvptx.push_back("--approximate-sqrt");
  if (arguments.hasFlag(OPT_precise_divide, OPT_no_precise_divide, false) ||
      arguments.hasFlag(OPT_precise_sqrt, OPT_no_precise_sqrt, false))
    request.targetOptions[TargetKind::Spir64].code.backend.push_back(
        "-cl-fp32-correctly-rounded-divide-sqrt");
  return llvm::Error::success();
}

llvm::Error readTargetOptions(const llvm::opt::ArgList &arguments, bool fastMath, Request &request,
                              std::vector<Diagnostic> &warnings) {
  TargetReader reader(arguments, request, warnings);
  if (llvm::Error error = reader.readTargets())
    return error;
  if (llvm::Error error = reader.readAddressedOptions())
    return error;
  if (request.deviceFormat == DeviceFormat::Assembly &&
      llvm::is_contained(request.targets, Target{TargetKind::Spir64, ""}))
    return createStringError("spir64 has no assembly form; use -fsycl-device-obj=spirv");
  return reader.readRelaxations(fastMath);
}

} // namespace dpcxx
