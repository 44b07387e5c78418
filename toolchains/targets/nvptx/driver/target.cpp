// How NVIDIA's GPUs are named and planned.
#include "phases/planning/target.hpp"

#include "phases/steps/command_writer.hpp"
#include "toolchains/targets/nvptx/architecture.hpp"
#include "toolchains/targets/nvptx/driver/toolkit.hpp"
#include "toolchains/targets/nvptx/ptx_step.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace dpcxx::nvptx {
namespace {

/// Serves when ptxas does not list its architectures: CUDA 10 to 13 all have it.
constexpr const char *FallbackArchitecture = "sm_75";

constexpr FileType Cubin{"object", ".cubin", /*isDeviceCode=*/true};
constexpr FileType Fatbinary{"cuda-fatbin", ".fatbin", /*isDeviceCode=*/true};
constexpr Phase Ptxas{"ptxas"}, Packing{"fatbinary"};

struct OwnOptions {
  std::string cudaPath;
};

/// A switch or a number cannot be the name of a file, as that of --options-file is.
bool namesNoFile(const std::string &word) {
  return llvm::Regex("^(-[-a-zA-Z0-9]+(=([0-9]+|true|false))?|[0-9]+)$").match(word);
}

/// The number before `unit` in a text such as "Used 12 registers, 256 bytes smem"; 0 if none.
unsigned numberBefore(llvm::StringRef text, llvm::StringRef unit) {
  unsigned number = 0;
  return text.contains(unit) && llvm::to_integer(text.split(unit).first.rsplit(' ').second, number)
             ? number
             : 0;
}

class Nvptx : public Target {
  using Target::Target;

  std::optional<std::string> matchAlias(llvm::StringRef name) const override {
    if (name.starts_with("nvptx64-nvidia-cuda-"))
      return "";
    if (name.consume_front("nvidia_gpu_") && isArchitecture(name))
      return name.str();
    return std::nullopt;
  }

  bool isArchitecture(llvm::StringRef name) const override {
    return name == "native" || computeCapabilityOf(name);
  }

  void readOption(llvm::StringRef spelling, const Arguments &values,
                  TargetOptions &options) const override {
    if (spelling == "--cuda-path=")
      options.ownAs<OwnOptions>().cudaPath = values.front();
    else if (spelling == "-Xcuda-ptxas")
      llvm::append_range(options.code.backend, values);
    else
      options.code.relaxations.readPrecision(spelling);
  }

  Facts toolkitFor(const Request &request) const {
    return findToolkit(request.optionsFor(this).ownAs<OwnOptions>().cudaPath);
  }

  std::any probe(const Request &request) const override {
    Facts facts = toolkitFor(request);
    if (llvm::is_contained(request.targets, BoundTarget{this, "native"}))
      facts.localArchitectures = localGpuArchitectures();
    return facts;
  }

  std::string describeVersion(const Request &request) const override {
    const Facts facts = toolkitFor(request);
    return "CUDA " + (facts.toolkit ? versionOf(*facts.toolkit) : "not found");
  }

  std::vector<std::pair<std::string, std::string>> diagnose(const Request &request) const override {
    const Facts facts = toolkitFor(request);
    return {{"CUDA toolkit",
             facts.toolkit
                 ? facts.toolkit->root + ": " + llvm::join(facts.toolkit->architectures, " ")
                 : "not found; install one, or name it with --cuda-path or CUDA_PATH\n" +
                       facts.absence}};
  }

  llvm::Expected<Arguments> chooseArchitectures(const std::string &requested, const Arguments &held,
                                                const Installation &installation) const override {
    const auto &facts = installation.factsOf<Facts>(this);
    if (requested == "native") {
      if (facts.localArchitectures.empty())
        return llvm::createStringError("--offload-arch=native finds no NVIDIA GPU on this machine; "
                                       "name an architecture, such as --offload-arch=sm_90");
      return facts.localArchitectures;
    }
    if (!requested.empty())
      return Arguments{requested};
    if (!held.empty())
      return held;
    const bool toolkitSays = facts.toolkit && !facts.toolkit->architectures.empty();
    return Arguments{toolkitSays ? facts.toolkit->architectures.front() : FallbackArchitecture};
  }

  llvm::Error checkTools(const std::string &architecture, const Request &,
                         const Installation &installation) const override {
    const auto &facts = installation.factsOf<Facts>(this);
    if (!facts.toolkit)
      return llvm::createStringError("cannot find a CUDA toolkit, which the target "
                                     "nvptx64-nvidia-cuda needs; name one with --cuda-path=DIR\n" +
                                     facts.absence);
    const std::vector<std::string> &supported = facts.toolkit->architectures;
    if (!supported.empty() && !llvm::is_contained(supported, architecture))
      return llvm::createStringError("the CUDA toolkit in '" + facts.toolkit->root +
                                     "' does not support '" + architecture + "'; it supports " +
                                     llvm::join(supported, ", "));
    return llvm::Error::success();
  }

  /// Clang does not know NVIDIA's families, such as sm_100f; the back end does.
  std::string processorOf(const std::string &architecture) const override {
    return llvm::StringRef(architecture).rtrim('f').str();
  }

  Arguments deviceMacros(const std::string &architecture) const override {
    const std::optional<unsigned> capability = computeCapabilityOf(architecture);
    if (!capability)
      return {};
    // Code that sees __CUDA_ARCH__ expects the CUDA language.
    return {"-U__CUDA_ARCH__", "-D__SYCL_CUDA_ARCH__=" + std::to_string(*capability * 10)};
  }

  Arguments sharedMacros(const std::string &architecture) const override {
    if (!computeCapabilityOf(architecture))
      return {};
    return {"-D__SYCL_TARGET_NVIDIA_GPU_" + llvm::StringRef(architecture).upper() + "__=1"};
  }

  Arguments tripleMacros() const override { return {"-D__NVPTX__=1"}; }

  AnyFile planUnlinkedCode(const CodeSite &site, File<type::Ir> module) const override {
    return generate(site, module, site.plan.file<Ptx>(site.name));
  }

  /// Machine code can be linked only if it is relocatable, which makes it slower.
  step::Parts partsOf(const CodeSite &) const override {
    return {.size = 16000, .areImages = true};
  }

  PlannedImages planImages(const CodeSite &site, File<type::Ir> images) const override {
    Plan &plan = site.plan;
    const CudaToolkit &toolkit = *site.installation.factsOf<Facts>(this).toolkit;
    const AnyFile ptx = generate(site, images, plan.list<Ptx>(site.name));

    const auto cubin = plan.list<Cubin>(site.name);
    Command assemble = Command::program(toolkit.ptxas)
                           .add("-m64")
                           .add("--gpu-name=" + site.architecture)
                           .addEach(site.code.backend)
                           .write("--output-file=", cubin)
                           .read("", ptx);
    assemble.isCacheable = llvm::all_of(site.code.backend, namesNoFile);
    plan.add(site.owner, Ptxas, std::move(assemble));

    // The PTX stays beside the machine code, for cards newer than the architecture, and as
    // plain text, for the runtime to edit.
    const auto fatbinary = plan.list<Fatbinary>(site.name);
    const std::string sm =
        ",sm=" + llvm::StringRef(site.architecture).split('_').second.str() + ",file=";
    plan.add(site.owner, Packing,
             Command::program(toolkit.fatbinary)
                 .add("--64")
                 .add("--compress=false")
                 .write("--create=", fatbinary)
                 .read("--image3=kind=elf" + sm, cubin)
                 .read("--image3=kind=ptx" + sm, ptx));
    return {fatbinary, llvm::join(site.code.backend, " ")};
  }

  AnyFile generate(const CodeSite &site, File<type::Ir> ir, File<Ptx> ptx) const {
    const InstalledFile libdevice{site.installation.factsOf<Facts>(this).toolkit->libdevice};
    site.plan.add(site.owner, phase::Backend,
                  commandOf(PtxStep<File>{ir, site.generation, site.architecture, libdevice, ptx}));
    return ptx;
  }

  Arguments resourceReportOptions() const override { return {"-v"}; }

  bool isResourceReport(llvm::StringRef output) const override {
    return output.starts_with("ptxas info");
  }

  std::optional<KernelResources> resourcesIn(llvm::StringRef report,
                                             const std::string &symbol) const override {
    const llvm::StringRef own = report.split("Function properties for " + symbol + "\n")
                                    .second.split("Function properties")
                                    .first;
    if (own.empty())
      return std::nullopt;
    return {{numberBefore(own, " registers"), numberBefore(own, " bytes smem"),
             numberBefore(own, " bytes stack frame"), numberBefore(own, " bytes spill stores"),
             numberBefore(own, " bytes spill loads")}};
  }
};

} // namespace

const Target &target() {
  static const Nvptx instance({.name = "nvptx64",
                               .triple = "nvptx64-nvidia-cuda",
                               .aliasPattern = "nvidia_gpu_sm_NN",
                               .architectureHint = "NVIDIA's are written like sm_90",
                               .closureLimit = 32 << 10});
  return instance;
}

} // namespace dpcxx::nvptx
