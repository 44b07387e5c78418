#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::spirv {

/// Tells the driver that a kernel's global ids fit in `int`, if the runtime sees to that. Without
/// it, Intel's vectoriser gathers the elements of `data[int(id) + 1]` one by one.
void declareSmallIds(llvm::Function &kernel);

} // namespace dpcxx::spirv
