// The `query` step: Clang's driver answers a question such as -print-search-dirs by printing, which
// only a worker may do.
#include "phases/steps/query_step.hpp"
#include "support/c_strings.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"
#include "toolchains/steps/step.hpp"

#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <llvm/TargetParser/Host.h>

namespace dpcxx::frontend {

static llvm::Error query(const step::Query &given, Step &step) {
  const std::vector<const char *> words = cStringsOf(given.command);
  if (words.empty())
    return llvm::createStringError("this step takes a command of Clang's after '--'");
  clang::DiagnosticOptions options;
  DiagnosticRecorder recorder(options);
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &recorder, false);
  clang::driver::Driver driver(words.front(), llvm::sys::getDefaultTargetTriple(), engine);
  driver.setCheckInputsExist(false);
  const std::unique_ptr<clang::driver::Compilation> answered(driver.BuildCompilation(words));
  for (Diagnostic &diagnostic : recorder.take())
    if (diagnostic.severity == Severity::Error)
      step.report({.message = std::move(diagnostic.message)});
  return llvm::Error::success();
}

static const StepRegistration registration(query);

} // namespace dpcxx::frontend
