#include "phases/planning/planning.hpp"

namespace dpcxx {

Arguments passMacros(const Request &request, llvm::ArrayRef<BoundTarget> all,
                     const std::optional<BoundTarget> &pass) {
  Arguments macros;
  if (request.unnamedKernels)
    macros.push_back("-D__SYCL_UNNAMED_LAMBDA__=1");
  if (request.idsFitInInt)
    macros.push_back("-D__SYCL_ID_QUERIES_FIT_IN_INT__=1");
  // A device pass defines only its own target's macro; the host pass those of all targets.
  for (const BoundTarget &bound : pass ? llvm::ArrayRef(*pass) : all)
    llvm::append_range(macros, bound.target->sharedMacros(bound.architecture));
  if (!pass)
    return macros;
  macros.push_back("-DSYCL_USE_NATIVE_FP_ATOMICS=1");
  llvm::append_range(macros, pass->target->deviceMacros(pass->architecture));
  return macros;
}

/// Makes the host the auxiliary target, whose macros and type layouts a GPU pass then shares.
static Arguments retargeted(const Arguments &host, const BoundTarget &bound) {
  Arguments arguments = {"-triple", bound.target->traits.root().triple.str()};
  for (const std::string &argument : host) {
    const bool describesHost =
        argument == "-triple" || argument == "-target-cpu" || argument == "-target-feature";
    arguments.push_back(describesHost ? "-aux" + argument : argument);
  }
  if (const std::string processor = bound.target->processorOf(bound.architecture);
      !processor.empty())
    llvm::append_values(arguments, "-target-cpu", processor);
  return arguments;
}

Arguments planning::passArguments(const Request &request, const SourceFacts &facts,
                                  llvm::ArrayRef<BoundTarget> all,
                                  const std::optional<BoundTarget> &pass) {
  Arguments arguments = {pass ? "-fsycl-is-device" : "-fsycl-is-host", "-sycl-std=2020"};
  llvm::append_range(arguments, passMacros(request, all, pass));
  const Arguments &own = pass ? facts.device.at(pass->target).all : facts.host;
  llvm::append_range(arguments,
                     pass && !pass->target->traits.runsOnHost ? retargeted(own, *pass) : own);
  return arguments;
}

} // namespace dpcxx
