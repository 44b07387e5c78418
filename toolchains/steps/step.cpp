#include "toolchains/steps/step.hpp"

#include "support/files.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx {

static llvm::StringMap<StepRegistration::Entry> &registeredSteps() {
  static llvm::StringMap<StepRegistration::Entry> steps;
  return steps;
}

void StepRegistration::add(llvm::StringRef name, Entry entry) {
  assert(!registeredSteps().contains(name) && "two steps have one name");
  registeredSteps()[name] = std::move(entry);
}

void Step::announceSharedWork() const {
  if (!supervision.sharedWork.empty())
    llvm::consumeError(writeFile(supervision.sharedWork, "yes"));
}

llvm::Error StepRegistration::supervise(const step::Supervision &supervision,
                                        llvm::function_ref<llvm::Error()> run) {
  if (supervision.trace.empty())
    return run();
  llvm::timeTraceProfilerInitialize(supervision.traceGranularity, "dpcxx");
  llvm::Error result = run();
  llvm::SmallString<0> trace;
  llvm::raw_svector_ostream stream(trace);
  llvm::timeTraceProfilerWrite(stream);
  llvm::timeTraceProfilerCleanup();
  return llvm::joinErrors(std::move(result), writeFile(supervision.trace, trace));
}

bool runStep(llvm::ArrayRef<std::string> arguments, std::vector<Diagnostic> &diagnostics) {
  const std::string name = arguments.empty() ? "" : arguments.front();
  const auto run = registeredSteps().lookup(name);
  if (!run) {
    diagnostics.push_back({.message = "unknown step '" + name + "'"});
    return false;
  }
  Step step(diagnostics);
  llvm::handleAllErrors(run(arguments.drop_front(), step), [&](const llvm::ErrorInfoBase &error) {
    diagnostics.push_back({.message = error.message()});
  });
  return llvm::none_of(diagnostics, [](const Diagnostic &diagnostic) {
    return diagnostic.severity == Severity::Error;
  });
}

} // namespace dpcxx
