#include "driver/worker/worker.hpp"

#include "support/files.hpp"
#include "support/message.hpp"
#include "support/process.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

namespace dpcxx {

/// Asks for huge pages in the heap that the step will grow into. Page faults and TLB misses are
/// otherwise a tenth of the time that parsing takes. Pages that stay untouched cost nothing.
static void reserveHeap() {
  constexpr size_t Bytes = 256 << 20;
  constexpr int DefaultMappings = 65536;
  // The block must come from the heap itself, and stay there when it is freed.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  if (void *block = valloc(Bytes)) {
    madvise(block, Bytes, MADV_HUGEPAGE);
    std::free(block);
  }
  mallopt(M_MMAP_MAX, DefaultMappings);
}

int runWorker(const std::vector<std::string> &step, const std::string &reportPath) {
  reserveHeap();
  std::vector<Diagnostic> diagnostics;
  const bool succeeded = runStep(step, diagnostics);
  llvm::outs().flush();
  std::fflush(nullptr);
  const bool reported =
      diagnostics.empty() || !llvm::errorToBool(writeFile(reportPath, toBytes(diagnostics)));
  return succeeded && reported ? 0 : 1;
}

static int runAndPrint(const std::vector<std::string> &step) {
  std::vector<Diagnostic> diagnostics;
  const bool succeeded = runStep(step, diagnostics);
  for (const Diagnostic &diagnostic : diagnostics)
    llvm::errs() << render(diagnostic);
  llvm::outs().flush();
  std::fflush(nullptr);
  return succeeded ? 0 : 1;
}

int runStepFromShell(const std::vector<std::string> &step) {
  const auto fail = [](std::string message) {
    llvm::errs() << render({.message = std::move(message)});
    return 1;
  };
  llvm::Expected<Process> worker = Process::fork([&] { return runAndPrint(step); }, {});
  if (!worker)
    return fail(llvm::toString(worker.takeError()));
  const ProcessExit exit = worker->wait();
  // A reader such as `head` has seen enough.
  if (exit.signal() == 0 || exit.signal() == SIGPIPE)
    return exit.succeeded() ? 0 : 1;
  return fail("the step '" + (step.empty() ? "" : step.front()) + "' " + exit.describe());
}

} // namespace dpcxx
