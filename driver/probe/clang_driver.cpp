#include "driver/probe/clang_driver.hpp"

#include "support/c_strings.hpp"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

namespace dpcxx {

namespace {

struct Collector : clang::DiagnosticConsumer {
  std::vector<Diagnostic> warnings;
  std::vector<std::string> errors;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    if (level >= clang::DiagnosticsEngine::Error)
      errors.emplace_back(message);
    else if (level == clang::DiagnosticsEngine::Warning)
      warnings.push_back({.severity = Severity::Warning,
                          .message = std::string(message),
                          .flag = diagnostic.getDiags()
                                      ->getDiagnosticIDs()
                                      ->getWarningOptionForDiag(diagnostic.getID())
                                      .str()});
  }
};

} // namespace

Arguments clangInvocation(const Arguments &arguments) {
  // Only the path matters: Clang's own headers and libraries are found from it.
  Arguments invocation = {llvmProgramFolder() + "/clang++", "--driver-mode=g++"};
  llvm::append_range(invocation, arguments);
  return invocation;
}

static llvm::Expected<std::vector<Arguments>> runDriver(const Arguments &arguments,
                                                        std::vector<Diagnostic> &warnings) {
  const Arguments invocation = clangInvocation(arguments);
  const std::vector<const char *> words = cStringsOf(invocation);

  Collector collector;
  const auto options = clang::CreateAndPopulateDiagOpts(words);
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), *options, &collector, false);
  clang::ProcessWarningOptions(engine, *options, *llvm::vfs::getRealFileSystem(), false);
  clang::driver::Driver driver(invocation.front(), llvm::sys::getDefaultTargetTriple(), engine);
  driver.setCheckInputsExist(false);
  const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(words));

  for (Diagnostic &warning : collector.warnings)
    if (llvm::none_of(warnings,
                      [&](const Diagnostic &known) { return known.message == warning.message; }))
      warnings.push_back(std::move(warning));
  llvm::Error errors = llvm::Error::success();
  for (const std::string &message : collector.errors)
    errors = llvm::joinErrors(std::move(errors), llvm::createStringError(message));
  if (errors)
    return errors;

  std::vector<Arguments> commands;
  for (const clang::driver::Command &job : compilation->getJobs()) {
    commands.push_back({job.getExecutable()});
    llvm::append_range(commands.back(), job.getArguments());
  }
  return commands;
}

llvm::Expected<Arguments> clangCommand(const Arguments &arguments,
                                       std::vector<Diagnostic> &warnings) {
  auto commands = runDriver(arguments, warnings);
  if (!commands)
    return commands.takeError();
  if (commands->size() != 1)
    return llvm::createStringError(
        "these options need %zu of Clang's tools for one file, which dpcxx does not support; CUDA, "
        "HIP and OpenMP offloading are not available",
        commands->size());
  return std::move(commands->front());
}

} // namespace dpcxx
