// `int i = get_global_id(0)` makes every address after it only likely affine, since `i` could
// overflow within a gang. But whether it does follows from the ids and the kernel's arguments, so
// it can be tested before the gang starts. If such an *assumption* fails, the loop over the
// work-items gives each of them a gang of its own, for which any stride is true. The gang's code
// then needs neither tests nor general paths. This cannot serve a gang that has to be a sub-group.
#pragma once

#include <llvm/IR/Instruction.h>

namespace dpcxx::cpu {

class Divergence;

/// Marks the extensions of such indices, and adds comparisons to the entry block that are marked
/// too. That voids the analysis. Says whether there was one.
bool assumeNoOverflow(const Divergence &);

/// A marked extension is exactly affine if the marked comparisons hold for the bases of their
/// operands.
bool isAssumed(const llvm::Instruction &);

} // namespace dpcxx::cpu
