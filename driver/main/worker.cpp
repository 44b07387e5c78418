#include "driver/main/worker.hpp"

#include "driver/run/worker_report.hpp"
#include "phases/files.hpp"
#include "toolchains/step.hpp"

#include <llvm/Support/raw_ostream.h>

#include <cstdio>

namespace dpcxx {

int runWorker(const Arguments &step, const std::string &reportPath) {
  std::vector<Diagnostic> diagnostics;
  const bool succeeded = runStep(step, diagnostics);
  llvm::outs().flush();
  std::fflush(nullptr);
  const bool reported = diagnostics.empty() ||
                        !llvm::errorToBool(writeFile(reportPath, encodeDiagnostics(diagnostics)));
  return succeeded && reported ? 0 : 1;
}

int runStepFromShell(const Arguments &step) {
  std::vector<Diagnostic> diagnostics;
  const bool succeeded = runStep(step, diagnostics);
  for (const Diagnostic &diagnostic : diagnostics)
    llvm::errs() << render(diagnostic);
  return succeeded ? 0 : 1;
}

} // namespace dpcxx
