// How native_cpu is named and planned.
#include "phases/planning/target.hpp"

#include "phases/steps/command_writer.hpp"
#include "toolchains/targets/cpu/backend_step.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace dpcxx::cpu {
namespace {

class NativeCpu : public Target {
  using Target::Target;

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

  /// DPC++ gives a CPU the code for spir64, so programs know no other device code for it.
  Arguments deviceMacros(const std::string &) const override {
    return {"-D__SYCL_NATIVE_CPU__=1", "-D__SPIR__=1", "-D__SPIR64__=1", "-D__SPIR=1",
            "-D__SPIR64=1"};
  }

  AnyFile planUnlinkedCode(const CodeSite &site, File<type::Ir> module) const override {
    return generate(site, module, Output::Assembly, site.plan.file<type::Assembly>(site.name));
  }

  step::Parts partsOf(const CodeSite &) const override { return {.size = 4000}; }

  PlannedImages planImages(const CodeSite &site, File<type::Ir> images) const override {
    return {generate(site, images, Output::Object, site.plan.list<type::Object>(site.name)), ""};
  }

  static AnyFile generate(const CodeSite &site, File<type::Ir> ir, Output emit, AnyFile output) {
    const std::string processor = site.code.backend.empty() ? "" : site.code.backend.back();
    site.plan.add(site.owner, phase::Backend,
                  commandOf(BackendStep<File>{ir, site.generation, processor, emit, output}));
    return output;
  }
};

} // namespace

const Target &target() {
  static const NativeCpu instance(
      {.name = "native_cpu", .triple = "native_cpu", .isDefault = true, .runsOnHost = true});
  return instance;
}

} // namespace dpcxx::cpu
