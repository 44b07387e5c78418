// How NVIDIA's GPUs are named and planned.
#include "phases/planning/cuda_architecture.hpp"
#include "phases/planning/target_rules.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx {
namespace {

/// Serves when ptxas does not list its architectures: CUDA 10 to 13 all have it.
constexpr const char *FallbackArchitecture = "sm_75";

class NvptxRules : public TargetRules {
  llvm::StringRef triple() const override { return "nvptx64-nvidia-cuda"; }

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

  llvm::Expected<Arguments> chooseArchitectures(const std::string &requested, const Arguments &held,
                                                const Installation &installation) const override {
    if (requested == "native") {
      if (installation.localGpuArchitectures.empty())
        return llvm::createStringError("--offload-arch=native finds no NVIDIA GPU on this machine; "
                                       "name an architecture, such as --offload-arch=sm_90");
      return installation.localGpuArchitectures;
    }
    if (!requested.empty())
      return Arguments{requested};
    if (!held.empty())
      return held;
    const bool toolkitSays = installation.cuda && !installation.cuda->architectures.empty();
    return Arguments{toolkitSays ? installation.cuda->architectures.front() : FallbackArchitecture};
  }

  llvm::Error checkTools(const Target &target, const Request &,
                         const Installation &installation) const override {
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

  Arguments deviceMacros(const Target &target) const override {
    const std::optional<unsigned> capability = computeCapabilityOf(target.architecture);
    if (!capability)
      return {};
    // Code that sees __CUDA_ARCH__ expects the CUDA language.
    return {"-U__CUDA_ARCH__", "-D__SYCL_CUDA_ARCH__=" + std::to_string(*capability * 10)};
  }

  Arguments sharedMacros(const Target &target) const override {
    if (!computeCapabilityOf(target.architecture))
      return {};
    return {"-D__SYCL_TARGET_NVIDIA_GPU_" + llvm::StringRef(target.architecture).upper() + "__=1"};
  }

  Arguments tripleMacros() const override { return {"-D__NVPTX__=1"}; }

  void planUnlinkedCode(const CodeSite &site, File<FileType::Ir> module) const override {
    generate(site, module, site.plan.file<FileType::Ptx>(site.name));
  }

  void planImages(const CodeSite &site, File<FileType::Ir> images,
                  node::OffloadWrapper::Images &wrapped) const override {
    Plan &plan = site.plan;
    const CudaToolkit &cuda = *site.installation.cuda;
    const std::string &architecture = site.lane.target->architecture;
    const auto ptx = plan.list<FileType::Ptx>(site.name);
    const auto cubin = plan.list<FileType::Cubin>(site.name);
    const auto fatbinary = plan.list<FileType::Fatbinary>(site.name);
    generate(site, images, ptx);
    plan.add(site.lane, node::Ptxas{cuda.ptxas, architecture, site.code.backend, ptx, cubin});
    plan.add(site.lane, node::CudaFatbinary{cuda.fatbinary, architecture, cubin, ptx, fatbinary});
    wrapped.code = fatbinary;
  }

  static void generate(const CodeSite &site, File<FileType::Ir> ir, File<FileType::Ptx> ptx) {
    Arguments options = site.stepOptions;
    llvm::append_values(options, "--arch=" + site.lane.target->architecture,
                        "--libdevice=" + site.installation.cuda->libdevice);
    site.plan.add(site.lane, node::DeviceBackend<FileType::Ptx>{{ir, ptx, options}, "ptx"});
  }
};

} // namespace

const TargetRules &nvptxRules() {
  static const NvptxRules rules;
  return rules;
}

} // namespace dpcxx
