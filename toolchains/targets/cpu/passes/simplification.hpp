// Makes one plain function of each kernel, while it is still the code of one work-item. All later
// time is in proportion to what is left here, so nothing is copied without a good reason.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <optional>

namespace dpcxx::cpu {

/// A call is slow in a gang, so only large functions with several callers remain. With a threshold,
/// LLVM's inliner decides instead.
llvm::Error inlineCalls(llvm::Module &, llvm::TargetMachine &, std::optional<unsigned> threshold);

/// Far less than -O2. It keeps the control flow structured, so it threads no jumps.
llvm::Error simplify(llvm::Module &, llvm::TargetMachine &);

} // namespace dpcxx::cpu
