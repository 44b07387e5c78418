// How Intel's GPUs are named and planned: as spir64 is, and then through ocloc.
#include "phases/steps/command_writer.hpp"
#include "runtime/abi/intel_image.hpp"
#include "toolchains/targets/intel/driver/backend_options.hpp"
#include "toolchains/targets/intel/driver/ocloc_search.hpp"
#include "toolchains/targets/intel/ocloc_step.hpp"
#include "toolchains/targets/spirv/driver/spir64.hpp"
#include "toolchains/targets/spirv/driver/translator_search.hpp"

namespace dpcxx::intel {
namespace {

constexpr Phase Compilation{"ocloc"}, Archiving{"intel-archive"};
constexpr const char *Package =
    "Debian has it in intel-opencl-icd, and Intel's own packages in intel-ocloc";

class Spir64Gen : public spirv::Spir64 {
  using Spir64::Spir64;

  std::optional<std::string> matchAlias(llvm::StringRef name) const override {
    if (name.starts_with("spir64_gen-"))
      return "";
    if (name.consume_front("intel_gpu_") && isArchitecture(name))
      return name.str();
    return std::nullopt;
  }

  bool isArchitecture(llvm::StringRef name) const override { return abi::findIntelGpu(name); }

  void restrictBackendOptions(Arguments &words, const std::string &architecture) const override {
    for (size_t index = 0; index < words.size(); ++index)
      if (words[index] == "-options") {
        words[index] = architecture;
        words.insert(words.begin() + static_cast<ptrdiff_t>(index), "-device_options");
      }
  }

  /// spir64 is offered the same options, and gives the warnings.
  void finishOptions(TargetOptions &options, std::vector<Diagnostic> &) const override {
    std::vector<Diagnostic> repeated;
    Spir64::finishOptions(options, repeated);
  }

  std::any probe(const Request &) const override {
    return Facts{spirv::findTranslator(), findOcloc()};
  }

  std::vector<std::pair<std::string, std::string>> diagnose(const Request &) const override {
    const std::string program = findOcloc().program;
    return {
        {"ocloc", program.empty() ? std::string("not on the PATH; ") + Package : program},
        {"Intel GPUs", "code for them has been compiled and checked, but never run on a device"}};
  }

  llvm::Expected<Arguments> chooseArchitectures(const std::string &requested, const Arguments &held,
                                                const Installation &) const override {
    if (!requested.empty())
      return Arguments{std::string(abi::findIntelGpu(requested)->names[0])};
    return held.empty() ? Arguments{""} : held;
  }

  llvm::Error checkTools(const std::string &architecture, const Request &request,
                         const Installation &installation) const override {
    if (request.mode >= Mode::DeviceLink && !request.partialLink &&
        installation.factsOf<Facts>(this).ocloc.program.empty())
      return llvm::createStringError(
          std::string("cannot find ocloc on the PATH, which the target spir64_gen needs; ") +
          Package);
    return Spir64::checkTools(architecture, request, installation);
  }

  std::string processorOf(const std::string &) const override { return ""; }

  Arguments sharedMacros(const std::string &architecture) const override {
    if (architecture.empty())
      return {};
    return {"-D__SYCL_TARGET_INTEL_GPU_" + llvm::StringRef(architecture).upper() + "__=1"};
  }

  unsigned knownArchitectureOf(const std::string &architecture) const override {
    const abi::IntelGpu *const gpu = abi::findIntelGpu(architecture);
    return gpu ? unsigned(gpu->architecture) : 0;
  }

  /// Binaries cannot be linked.
  step::Parts partsOf(const CodeSite &) const override {
    return {.size = 16000, .areImages = true};
  }

  llvm::Error checkCodeOptions(const std::string &architecture,
                               const CodeOptions &code) const override {
    if (architecture.empty() && BackendOptions(code.backend).devices().empty())
      return llvm::createStringError("spir64_gen needs a device: add "
                                     "-Xsycl-target-backend=spir64_gen \"-device pvc\", or name "
                                     "a target such as intel_gpu_pvc");
    return llvm::Error::success();
  }

  PlannedImages planImages(const CodeSite &site, File<type::Ir> images) const override {
    Plan &plan = site.plan;
    const Ocloc &ocloc = site.installation.factsOf<Facts>(this).ocloc;
    const BackendOptions options(site.code.backend);
    ArchiveStep<File> archive{.module = plan.list<spirv::SpirV>(site.name),
                              .output = plan.list<Archive>(site.name)};
    translate(site, images, archive.module);
    for (const std::string &device :
         site.architecture.empty() ? options.devices() : Arguments{site.architecture}) {
      const auto binary =
          plan.list<Binary>(site.name + "-" + std::to_string(archive.members.size()));
      Command command = commandOf(
          OclocStep<File>{archive.module, {ocloc.program}, binary, options.oclocArguments(device)});
      llvm::append_range(command.installedFiles, ocloc.libraries);
      command.isCacheable = !ocloc.libraries.empty() && options.nameNoFile();
      command.needsDisk = true;
      plan.add(site.owner, Compilation, std::move(command));
      archive.members.push_back({device, binary});
    }
    plan.add(site.owner, Archiving, commandOf(archive));
    return {archive.output, options.buildOptions()};
  }

  std::string moduleReader(const Installation &installation) const override {
    return installation.factsOf<Facts>(this).translator;
  }
};

} // namespace

const Target &target() {
  static const Spir64Gen instance({.name = "spir64_gen",
                                   .triple = "spir64_gen-unknown-unknown",
                                   .base = &spirv::target().traits,
                                   .aliasPattern = "intel_gpu_NAME",
                                   .architectureHint = "Intel's like pvc",
                                   .closureLimit = spirv::target().traits.closureLimit,
                                   .moduleType = &spirv::SpirV});
  return instance;
}

} // namespace dpcxx::intel
