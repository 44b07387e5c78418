#pragma once

#include "toolchains/targets/cpu/passes/regions.hpp"

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

/// How many work-items of each row must run the region: fewer than `rowSize` if all that it does is
/// behind `if (x < n)` or `if (x == 0)`. The builder is before the region, and also receives the
/// uniform values that the region starts with. The work-items that are left out would have no
/// effect, store no value of their own, and compute only uniform values, as the first one does.
llvm::Value *narrowRow(const Region &, const Uniformity &, llvm::Value *rowSize,
                       llvm::IRBuilderBase &);

} // namespace dpcxx::cpu
