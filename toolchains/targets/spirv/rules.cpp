// How spir64 is named and planned.
#include "phases/planning/target_rules.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx {
namespace {

class Spir64Rules : public TargetRules {
  llvm::StringRef triple() const override { return "spir64-unknown-unknown"; }

  std::optional<std::string> matchAlias(llvm::StringRef name) const override {
    // A triple may be cut short, or end in an environment that DPC++ ignores.
    return name.starts_with("spir64-unknown") ? std::optional<std::string>("") : std::nullopt;
  }

  llvm::Error checkTools(const Target &, const Request &request,
                         const Installation &installation) const override {
    if (request.useSpirvTranslator && installation.spirvTranslator.empty())
      return llvm::createStringError(
          "cannot find llvm-spirv, which -fno-sycl-use-spirv-backend-for-spirv-gen needs; run "
          "scripts/setup or put it on the PATH");
    return llvm::Error::success();
  }

  Arguments tripleMacros() const override { return {"-D__SPIR__=1"}; }

  void planUnlinkedCode(const CodeSite &site, File<FileType::Ir> module) const override {
    translate(site, module, site.plan.file<FileType::SpirV>(site.name));
  }

  void planImages(const CodeSite &site, File<FileType::Ir> images,
                  node::OffloadWrapper::Images &wrapped) const override {
    const auto spirv = site.plan.list<FileType::SpirV>(site.name);
    translate(site, images, spirv);
    wrapped.code = spirv;
    // OpenCL takes a program's options as one string.
    wrapped.buildOptions = llvm::join(site.code.backend, " ");
  }

  static void translate(const CodeSite &site, File<FileType::Ir> ir, File<FileType::SpirV> spirv) {
    Arguments options = site.stepOptions;
    if (site.request.useSpirvTranslator) {
      llvm::append_values(options, "--engine=translator",
                          "--llvm-spirv=" + site.installation.spirvTranslator);
      for (const std::string &argument : site.code.translator)
        options.push_back("--translator-argument=" + argument);
    }
    site.plan.add(site.lane, node::LlvmSpirv{{ir, spirv, options}});
  }
};

} // namespace

const TargetRules &spir64Rules() {
  static const Spir64Rules rules;
  return rules;
}

} // namespace dpcxx
