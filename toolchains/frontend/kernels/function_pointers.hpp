// Devices have no addresses of functions, so calls through pointers become direct calls.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::frontend {

/// Replaces each address of a function by a number, and each call through a pointer by a choice
/// among the functions that it may reach. It leaves the calls that can reach none, and virtual
/// calls, for the check of device code to report.
void resolveFunctionPointers(llvm::Module &, llvm::ArrayRef<llvm::Function *> roots);

} // namespace dpcxx::frontend
