#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// Old GPU code ends a reduction with volatile accesses in place of sub-group barriers.
void synchronizeVolatileStores(llvm::Function &kernel);

} // namespace dpcxx::cpu
