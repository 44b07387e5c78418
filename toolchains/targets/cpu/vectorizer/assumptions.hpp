// `int i = get_global_id(0)` makes every address after it only likely affine, since `i` could
// overflow within a gang. But whether it does follows from the ids and the kernel's arguments, so
// it can be tested before the gang starts. If such an *assumption* fails, the loop over the
// work-items gives each of them a gang of its own, for which any stride is true. The gang's code
// then needs neither tests nor general paths. This cannot serve a gang that has to be a sub-group.
#pragma once

#include <llvm/IR/Instruction.h>

namespace dpcxx::cpu {

class Divergence;

/// Takes apart the sums in indices, where that makes them exactly affine. With `mayAssume`, it also
/// marks the extensions of indices as above, and adds comparisons to the entry block that are
/// marked too. Says whether it has changed anything, which voids the analysis.
bool makeIndicesExact(const Divergence &, bool mayAssume);

/// A marked instruction is exactly affine, as long as the marked comparisons hold for the bases of
/// their operands, and the kernel's other assumptions do.
bool isAssumed(const llvm::Instruction &);
void markAsAssumed(llvm::Instruction &);

} // namespace dpcxx::cpu
