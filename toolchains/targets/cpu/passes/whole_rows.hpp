// A sub-group may span rows of its work-group, so x is only likely affine in it, and each address
// that follows from x needs a general path. But a kernel that reads neither y nor z is hardly ever
// launched with several rows that are no whole sub-groups. Its gangs assume that it is not, and
// leave such a work-group to the portable version.
#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// For a kernel that has not been vectorised yet.
bool mayAssumeWholeRows(const llvm::Function &kernel);
void assumeWholeRows(llvm::Function &kernel);

/// Adds the test, if there is an assumption, to a kernel that runs a whole work-group.
void testWholeRows(llvm::Function &kernel);

} // namespace dpcxx::cpu
