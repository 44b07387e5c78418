#include "toolchains/steps/step.hpp"

#include "support/files.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/CommandLine.h>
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

void trustBitcode() {
  constexpr llvm::StringLiteral Name = "disable-auto-upgrade-debug-info";
  if (llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(Name))
    option->addOccurrence(0, Name, "true");
}

llvm::Error applyLlvmOptions(llvm::ArrayRef<std::string> options) {
  if (options.empty())
    return llvm::Error::success();
  std::vector<const char *> pointers = {"-mllvm"};
  for (const std::string &option : options)
    pointers.push_back(option.c_str());
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (llvm::cl::ParseCommandLineOptions(static_cast<int>(pointers.size()), pointers.data(), "",
                                        &stream))
    return llvm::Error::success();
  return llvm::createStringError(llvm::StringRef(complaint).trim());
}

} // namespace dpcxx
