#include "phases/planning/planning.hpp"
#include "phases/planning/target_rules.hpp"

namespace dpcxx {

Arguments passMacros(const Request &request, llvm::ArrayRef<Target> all,
                     const std::optional<Target> &pass) {
  Arguments macros;
  if (request.unnamedKernels)
    macros.push_back("-D__SYCL_UNNAMED_LAMBDA__=1");
  if (request.idsFitInInt)
    macros.push_back("-D__SYCL_ID_QUERIES_FIT_IN_INT__=1");
  // A device pass defines only its own target's macro; the host pass those of all targets.
  for (const Target &target : pass ? llvm::ArrayRef(*pass) : all)
    llvm::append_range(macros, rulesOf(target.kind).sharedMacros(target));
  if (!pass)
    return macros;
  macros.push_back("-DSYCL_USE_NATIVE_FP_ATOMICS=1");
  llvm::append_range(macros, rulesOf(pass->kind).deviceMacros(*pass));
  return macros;
}

/// Makes the host the auxiliary target, whose macros and type layouts a GPU pass then shares.
static Arguments retargeted(const Arguments &host, const Target &target) {
  Arguments arguments = {"-triple", tripleOf(target.kind).str(), "-mlong-double-128"};
  for (const std::string &argument : host) {
    const bool describesHost =
        argument == "-triple" || argument == "-target-cpu" || argument == "-target-feature";
    arguments.push_back(describesHost ? "-aux" + argument : argument);
  }
  // Clang does not know NVIDIA's families, such as sm_100f; the back end does.
  llvm::StringRef processor = target.architecture;
  if (processor.starts_with("sm_"))
    processor.consume_back("f");
  if (!processor.empty())
    llvm::append_values(arguments, "-target-cpu", processor.str());
  return arguments;
}

Arguments planning::passArguments(const Request &request, const SourceFacts &facts,
                                  llvm::ArrayRef<Target> all, const std::optional<Target> &pass) {
  Arguments arguments = {pass ? "-fsycl-is-device" : "-fsycl-is-host", "-sycl-std=2020"};
  llvm::append_range(arguments, passMacros(request, all, pass));
  const Arguments &own = pass ? facts.device.at(pass->kind) : facts.host;
  llvm::append_range(arguments,
                     pass && !rulesOf(pass->kind).runsOnHost() ? retargeted(own, *pass) : own);
  return arguments;
}

} // namespace dpcxx
