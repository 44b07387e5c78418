// How spir64 is named and planned.
#include "toolchains/targets/spirv/driver/spir64.hpp"

#include "phases/steps/command_writer.hpp"
#include "runtime/abi/intel_image.hpp"
#include "toolchains/targets/spirv/driver/translator_search.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace dpcxx::spirv {
namespace {

constexpr Phase Translation{"llvm-spirv"};

struct OwnOptions {
  bool usesTranslator = false, preciseDivide = false, preciseSqrt = false;
  /// The words of -ftarget-register-alloc-mode, such as "large", by device.
  std::map<std::string, std::string> registerModes;
};

/// The option for the compiler of an Intel GPU, whether that runs now or in the driver.
std::optional<std::string> registerOption(llvm::StringRef mode) {
  return llvm::StringSwitch<std::optional<std::string>>(mode)
      .Case("default", "")
      .Case("small", "-ze-intel-128-GRF-per-thread")
      .Case("large", "-ze-opt-large-register-file")
      .Case("auto", "-ze-intel-enable-auto-large-GRF-mode")
      .Default(std::nullopt);
}

} // namespace

std::optional<std::string> Spir64::matchAlias(llvm::StringRef name) const {
  // A triple may be cut short, or end in an environment that DPC++ ignores.
  return name.starts_with("spir64-unknown") ? std::optional<std::string>("") : std::nullopt;
}

void Spir64::readOption(llvm::StringRef spelling, const Arguments &values,
                        TargetOptions &options) const {
  auto &own = options.ownAs<OwnOptions>();
  const bool isOn = !spelling.starts_with("-fno-");
  if (spelling.ends_with("sycl-use-spirv-backend-for-spirv-gen"))
    own.usesTranslator = !isOn;
  else if (spelling.ends_with("offload-fp32-prec-div"))
    own.preciseDivide = isOn;
  else if (spelling.ends_with("offload-fp32-prec-sqrt"))
    own.preciseSqrt = isOn;
  else if (spelling.starts_with("-Xspirv-translator"))
    llvm::append_range(options.code.tool, values);
  else if (spelling == "-ftarget-compile-fast")
    for (const llvm::StringRef word : {llvm::StringLiteral("-igc_opts"), FastCompileSettings})
      options.code.backend.push_back(abi::DeviceOptionMark + (":" + word).str());
  else if (spelling == "-ftarget-register-alloc-mode=")
    for (const llvm::StringRef pair : llvm::split(values.front(), ','))
      own.registerModes[pair.split(':').first.str()] = pair.split(':').second;
}

void Spir64::finishOptions(TargetOptions &options, std::vector<Diagnostic> &warnings) const {
  const auto &own = options.ownAs<OwnOptions>();
  if (own.preciseDivide || own.preciseSqrt)
    options.code.backend.push_back("-cl-fp32-correctly-rounded-divide-sqrt");
  for (const auto &[device, mode] : own.registerModes)
    options.code.backend.push_back(abi::DeviceOptionMark + device + ':' +
                                   registerOption(mode).value_or(""));
  if (!options.code.tool.empty() && !own.usesTranslator)
    warnings.push_back(
        {.severity = Severity::Warning,
         .message =
             "-Xspirv-translator is unused without -fno-sycl-use-spirv-backend-for-spirv-gen"});
}

std::any Spir64::probe(const Request &) const { return Facts{findTranslator()}; }

std::vector<std::pair<std::string, std::string>> Spir64::diagnose(const Request &) const {
  const std::string translator = findTranslator();
  return {{"llvm-spirv (optional)",
           !translator.empty() ? translator
                               : "not in " + toolsFolder() +
                                     "/bin or on the PATH; scripts/setup --tests installs it"}};
}

llvm::Error Spir64::checkTools(const std::string &, const Request &request,
                               const Installation &installation) const {
  const auto own = request.optionsFor(this).ownAs<OwnOptions>();
  for (const auto &[device, mode] : own.registerModes)
    if (!abi::findIntelGpu(device) || !registerOption(mode))
      return llvm::createStringError("invalid '" + device + ":" + mode +
                                     "' in -ftarget-register-alloc-mode; it takes an Intel GPU and "
                                     "default, small, large or auto, as in pvc:large");
  if (own.usesTranslator && moduleReader(installation).empty())
    return llvm::createStringError(
        "cannot find llvm-spirv, which -fno-sycl-use-spirv-backend-for-spirv-gen needs; run "
        "scripts/setup --tests or put it on the PATH");
  return llvm::Error::success();
}

AnyFile Spir64::planUnlinkedCode(const CodeSite &site, File<type::Ir> module) const {
  return translate(site, module, site.plan.file<SpirV>(site.name));
}

/// The translator's options may bring instructions that our linker does not know.
step::Parts Spir64::partsOf(const CodeSite &site) const {
  return {.size = usesTranslator(site.request) ? 0u : 8000u};
}

PlannedImages Spir64::planImages(const CodeSite &site, File<type::Ir> images) const {
  // OpenCL takes a program's options as one string.
  return {translate(site, images, site.plan.list<SpirV>(site.name)),
          llvm::join(site.code.backend, " ")};
}

std::string Spir64::moduleReader(const Installation &installation) const {
  return installation.factsOf<Facts>(this).translator;
}

bool Spir64::usesTranslator(const Request &request) const {
  return request.optionsFor(this).ownAs<OwnOptions>().usesTranslator;
}

AnyFile Spir64::translate(const CodeSite &site, File<type::Ir> ir, File<SpirV> output) const {
  SpirVStep<File> step{.image = ir,
                       .generation = site.generation,
                       .knownArchitecture = knownArchitectureOf(site.architecture),
                       .output = output};
  if (usesTranslator(site.request)) {
    step.engine = Engine::Translator;
    step.translator = {moduleReader(site.installation)};
    step.translatorArguments = site.code.tool;
  }
  Command command = commandOf(step);
  command.isCacheable = step.translatorArguments.empty();
  site.plan.add(site.owner, Translation, std::move(command));
  return output;
}

const Target &target() {
  static const Spir64 instance({.name = "spir64",
                                .triple = "spir64-unknown-unknown",
                                .isDefault = true,
                                .closureLimit = 32 << 10,
                                .moduleType = &SpirV});
  return instance;
}

} // namespace dpcxx::spirv
