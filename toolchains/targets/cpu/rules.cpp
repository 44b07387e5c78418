// How native_cpu is named and planned.
#include "phases/planning/target_rules.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace dpcxx {
namespace {

class NativeCpuRules : public TargetRules {
  llvm::StringRef triple() const override { return "native_cpu"; }
  bool runsOnHost() const override { return true; }

  std::optional<std::string> matchAlias(llvm::StringRef name) const override {
    return name.split('-').first == "spir64_x86_64" ? std::optional<std::string>("") : std::nullopt;
  }

  llvm::Error addBackendOption(llvm::StringRef word, CodeOptions &code) const override {
    if (!word.consume_front("--march=") && !word.consume_front("-march="))
      return llvm::createStringError("the back end of native_cpu takes only -march=CPU, not '" +
                                     word + "'");
    // An object remembers this option, and may be linked on another machine.
    if (word == "native")
      return llvm::createStringError("the back end of native_cpu needs a processor's name; give "
                                     "-march=native to the whole compile instead");
    // DPC++'s CPU compiler names instruction sets where LLVM names processors.
    code.backend = {llvm::StringSwitch<llvm::StringRef>(word)
                        .Case("sse4.2", "x86-64-v2")
                        .Case("avx", "sandybridge")
                        .Case("avx2", "x86-64-v3")
                        .Case("avx512", "x86-64-v4")
                        .Default(word)
                        .str()};
    return llvm::Error::success();
  }

  Arguments deviceMacros(const Target &) const override { return {"-D__SYCL_NATIVE_CPU__=1"}; }

  void planUnlinkedCode(const CodeSite &site, File<FileType::Ir> module) const override {
    generate(site, module, site.plan.file<FileType::Assembly>(site.name));
  }

  void planImages(const CodeSite &site, File<FileType::Ir> images,
                  node::OffloadWrapper::Images &wrapped) const override {
    const auto objects = site.plan.list<FileType::Object>(site.name);
    generate(site, images, objects);
    wrapped.code = objects;
  }

  template <FileType Type>
  static void generate(const CodeSite &site, File<FileType::Ir> ir, File<Type> result) {
    Arguments options = site.stepOptions;
    for (const std::string &cpu : site.code.backend)
      options.push_back("--cpu=" + cpu);
    if (Type == FileType::Assembly)
      options.push_back("--emit=assembly");
    site.plan.add(site.lane, node::DeviceBackend<Type>{{ir, result, options}, "cpu-backend"});
  }
};

} // namespace

const TargetRules &nativeCpuRules() {
  static const NativeCpuRules rules;
  return rules;
}

} // namespace dpcxx
