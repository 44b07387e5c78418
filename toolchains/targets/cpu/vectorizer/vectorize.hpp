// Whole-function vectorisation, after Karrenberg and Hack (2011) and Pharr and Mark's ispc (2012).
//
// The code of one work-item becomes that of a *gang*: neighbouring work-items that are the lanes of
// vectors and run in lock step. That is one of the orders in which SYCL lets them run, so no
// dependence needs an analysis. Work-group barriers stay calls, which a later pass cuts at.
//
// In a kernel with sub-group functions or volatile stores, a gang is a sub-group. No other kernel
// can tell, so its gangs have the width that suits the processor and lie within a row, where x
// counts up and y and z are uniform. Such a kernel is also left alone where that should be faster.
//
//   private_arrays   lays out the variables that stay in memory
//   divergence       finds the shapes of values and plans the control flow
//   calls            gives the functions that are not inlined versions for a gang
//   speed            estimates what the gang's code gains
//   linearize        writes the control flow, and through `widen` the rest
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::cpu {

/// Leaves the portable versions alone. A remark tells of each other kernel or instruction that runs
/// lane by lane.
llvm::Error vectorizeKernels(llvm::Module &, llvm::TargetMachine &);

} // namespace dpcxx::cpu
