#include "phases/planning/planning.hpp"

namespace dpcxx::planning {

static void defineLanguageMacros(Arguments &arguments, const Request &request,
                                 llvm::ArrayRef<Target> all) {
  if (request.unnamedKernels)
    arguments.push_back("-D__SYCL_UNNAMED_LAMBDA__=1");
  if (request.idsFitInInt)
    arguments.push_back("-D__SYCL_ID_QUERIES_FIT_IN_INT__=1");
  // A device pass defines only its own target's macro; the host pass those of all targets.
  for (const Target &target : all)
    if (target.kind == TargetKind::Nvptx)
      arguments.push_back("-D__SYCL_TARGET_NVIDIA_GPU_" +
                          llvm::StringRef(target.architecture).upper() + "__=1");
}

/// Makes the host the auxiliary target, whose macros and type layouts a GPU pass then shares.
static Arguments retargeted(const Arguments &host, const Target &target) {
  Arguments arguments = {"-triple", tripleOf(target.kind).str(), "-mlong-double-128"};
  for (const std::string &argument : host) {
    const bool describesHost =
        argument == "-triple" || argument == "-target-cpu" || argument == "-target-feature";
    arguments.push_back(describesHost ? "-aux" + argument : argument);
  }
  if (!target.architecture.empty())
    llvm::append_values(arguments, "-target-cpu", target.architecture);
  return arguments;
}

Arguments passArguments(const Request &request, const SourceFacts &facts,
                        llvm::ArrayRef<Target> all, const std::optional<Target> &pass) {
  Arguments arguments = {pass ? "-fsycl-is-device" : "-fsycl-is-host", "-sycl-std=2020"};
  defineLanguageMacros(arguments, request, pass ? llvm::ArrayRef(*pass) : all);
  if (!pass) {
    llvm::append_range(arguments, facts.host);
    return arguments;
  }

  arguments.push_back("-DSYCL_USE_NATIVE_FP_ATOMICS=1");
  const Arguments &device = facts.device.at(pass->kind);
  if (pass->kind == TargetKind::NativeCpu) {
    arguments.push_back("-D__SYCL_NATIVE_CPU__=1");
    llvm::append_range(arguments, device);
    return arguments;
  }
  if (const std::optional<unsigned> capability = computeCapabilityOf(pass->architecture))
    // Code that sees __CUDA_ARCH__ expects the CUDA language.
    llvm::append_values(arguments, "-U__CUDA_ARCH__", "-D__SYCL_CUDA_ARCH__=" + std::to_string(*capability * 10));
  llvm::append_range(arguments, retargeted(device, *pass));
  return arguments;
}

} // namespace dpcxx::planning
