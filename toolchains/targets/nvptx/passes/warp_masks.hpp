#pragma once

#include <llvm/IR/Function.h>

namespace dpcxx::nvptx {

/// Gives the mask of the whole warp to each shuffle and warp barrier that all of its lanes reach.
/// A sub-group of 8 or 16 has a mask that differs from lane to lane, and ptxas guards each use of
/// such a mask with a test and a slow path.
void widenWarpMasks(llvm::Function &kernel);

} // namespace dpcxx::nvptx
