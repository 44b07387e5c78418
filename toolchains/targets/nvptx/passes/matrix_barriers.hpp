// Each load, store or `apply` of a joint matrix is a barrier of its warp, and ptxas moves no load
// across one. In a product's inner loop that costs a fifth of the speed, and orders nothing.
//
// A barrier orders the accesses between it and the barriers before it with those between it and the
// barriers after it. That matters only if one side may write and the other may access memory. All
// lanes execute the same matrix barrier, so removing it leaves the other barriers paired as they
// were. They go one at a time, each judged by those that are left.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Turns each call of `__dpcxx_nvptx_matrix_barrier` into a barrier of the warp, or into nothing.
void resolveMatrixBarriers(llvm::Module &);

} // namespace dpcxx::nvptx
