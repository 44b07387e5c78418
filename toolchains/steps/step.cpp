#include "toolchains/steps/step.hpp"

#include "support/files.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx {

static llvm::StringMap<llvm::Error (*)(Step &)> &registeredSteps() {
  static llvm::StringMap<llvm::Error (*)(Step &)> steps;
  return steps;
}

StepRegistration::StepRegistration(llvm::StringRef name, llvm::Error (*run)(Step &)) {
  registeredSteps()[name] = run;
}

Step::Step(llvm::ArrayRef<std::string> arguments, std::vector<Diagnostic> &diagnostics)
    : diagnostics(diagnostics) {
  const auto *separator = llvm::find(arguments, "--");
  if (separator != arguments.end())
    trailingArguments.assign(separator + 1, arguments.end());
  for (llvm::StringRef argument : llvm::make_range(arguments.begin(), separator)) {
    if (argument.consume_front("--"))
      options.emplace_back(argument.split('=').first, argument.split('=').second);
    else
      inputPaths.push_back(argument.str());
  }
}

std::vector<std::string> Step::values(llvm::StringRef key) const {
  std::vector<std::string> found;
  for (const auto &[name, value] : options)
    if (name == key)
      found.push_back(value);
  return found;
}

std::string Step::value(llvm::StringRef key) const {
  std::vector<std::string> found = values(key);
  return found.empty() ? "" : found.back();
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> Step::readInput() const {
  if (inputPaths.size() != 1)
    return llvm::createStringError("this step takes exactly one input");
  return readFile(inputPaths.front());
}

llvm::Error Step::write(llvm::StringRef key, llvm::StringRef bytes) const {
  if (!has(key))
    return llvm::createStringError("this step needs --" + key + "=FILE");
  return writeFile(value(key), bytes);
}

/// With --trace=FILE, records LLVM's and Clang's events of --trace-granularity microseconds or
/// more.
static llvm::Error runTraced(llvm::Error (*run)(Step &), Step &step) {
  if (!step.has("trace"))
    return run(step);
  unsigned granularity = 0;
  llvm::to_integer(step.value("trace-granularity"), granularity);
  llvm::timeTraceProfilerInitialize(granularity, "dpcxx");
  llvm::Error result = run(step);
  llvm::SmallString<0> trace;
  llvm::raw_svector_ostream stream(trace);
  llvm::timeTraceProfilerWrite(stream);
  llvm::timeTraceProfilerCleanup();
  return llvm::joinErrors(std::move(result), step.write("trace", trace));
}

bool runStep(llvm::ArrayRef<std::string> arguments, std::vector<Diagnostic> &diagnostics) {
  const std::string name = arguments.empty() ? "" : arguments.front();
  const auto run = registeredSteps().lookup(name);
  if (!run) {
    diagnostics.push_back({.message = "unknown step '" + name + "'"});
    return false;
  }
  Step step(arguments.drop_front(), diagnostics);
  llvm::handleAllErrors(runTraced(run, step), [&](const llvm::ErrorInfoBase &error) {
    diagnostics.push_back({.message = error.message()});
  });
  return llvm::none_of(diagnostics, [](const Diagnostic &diagnostic) {
    return diagnostic.severity == Severity::Error;
  });
}

} // namespace dpcxx
