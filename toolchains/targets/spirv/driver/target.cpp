// How spir64 is named and planned.
#include "phases/planning/target.hpp"

#include "phases/steps/command_writer.hpp"
#include "toolchains/targets/spirv/driver/translator_search.hpp"
#include "toolchains/targets/spirv/spirv_step.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx::spirv {
namespace {

constexpr Phase Translation{"llvm-spirv"};

struct OwnOptions {
  bool usesTranslator = false, preciseDivide = false, preciseSqrt = false;
};

class Spir64 : public Target {
  using Target::Target;

  std::optional<std::string> matchAlias(llvm::StringRef name) const override {
    // A triple may be cut short, or end in an environment that DPC++ ignores.
    return name.starts_with("spir64-unknown") ? std::optional<std::string>("") : std::nullopt;
  }

  void readOption(llvm::StringRef spelling, const Arguments &values,
                  TargetOptions &options) const override {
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
  }

  void finishOptions(TargetOptions &options, std::vector<Diagnostic> &warnings) const override {
    const auto &own = options.ownAs<OwnOptions>();
    if (own.preciseDivide || own.preciseSqrt)
      options.code.backend.push_back("-cl-fp32-correctly-rounded-divide-sqrt");
    if (!options.code.tool.empty() && !own.usesTranslator)
      warnings.push_back(
          {.severity = Severity::Warning,
           .message =
               "-Xspirv-translator is unused without -fno-sycl-use-spirv-backend-for-spirv-gen"});
  }

  std::any probe(const Request &) const override { return Facts{findTranslator()}; }

  std::vector<std::pair<std::string, std::string>> diagnose(const Request &) const override {
    const std::string translator = findTranslator();
    return {{"llvm-spirv (optional)",
             !translator.empty() ? translator
                                 : "not in " + toolsFolder() +
                                       "/bin or on the PATH; scripts/setup --tests installs it"}};
  }

  llvm::Error checkTools(const std::string &, const Request &request,
                         const Installation &installation) const override {
    if (usesTranslator(request) && moduleReader(installation).empty())
      return llvm::createStringError(
          "cannot find llvm-spirv, which -fno-sycl-use-spirv-backend-for-spirv-gen needs; run "
          "scripts/setup --tests or put it on the PATH");
    return llvm::Error::success();
  }

  Arguments tripleMacros() const override { return {"-D__SPIR__=1"}; }

  AnyFile planUnlinkedCode(const CodeSite &site, File<type::Ir> module) const override {
    return translate(site, module, site.plan.file<SpirV>(site.name));
  }

  /// The translator's options may bring instructions that our linker does not know.
  step::Parts partsOf(const CodeSite &site) const override {
    return {.size = usesTranslator(site.request) ? 0u : 8000u};
  }

  PlannedImages planImages(const CodeSite &site, File<type::Ir> images) const override {
    // OpenCL takes a program's options as one string.
    return {translate(site, images, site.plan.list<SpirV>(site.name)),
            llvm::join(site.code.backend, " ")};
  }

  std::string moduleReader(const Installation &installation) const override {
    return installation.factsOf<Facts>(this).translator;
  }

  bool usesTranslator(const Request &request) const {
    return request.optionsFor(this).ownAs<OwnOptions>().usesTranslator;
  }

  AnyFile translate(const CodeSite &site, File<type::Ir> ir, File<SpirV> output) const {
    SpirVStep<File> step{.image = ir, .generation = site.generation, .output = output};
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
};

} // namespace

const Target &target() {
  static const Spir64 instance({.name = "spir64",
                                .triple = "spir64-unknown-unknown",
                                .isDefault = true,
                                .closureLimit = 32 << 10,
                                .moduleType = &SpirV});
  return instance;
}

} // namespace dpcxx::spirv
