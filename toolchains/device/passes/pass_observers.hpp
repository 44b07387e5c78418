#pragma once

#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx {

/// Traces passes, and prints IR around them. LLVM's standard set would also skip `optnone`
/// functions, which have to be lowered like any other.
struct PassObservers {
  PassObservers() {
    printing.registerCallbacks(callbacks);
    tracing.registerCallbacks(callbacks);
  }

  llvm::PassInstrumentationCallbacks callbacks;
  llvm::PrintIRInstrumentation printing;
  llvm::TimeProfilingPassesHandler tracing;
};

} // namespace dpcxx
