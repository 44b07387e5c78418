// Tangles, for targets whose warps do not promise to reconverge after a branch.
//
// A tangle holds all lanes that reach a call in the same iteration of the loops around it. So the
// kernel is cut at each *point*: a call that asks for a tangle or may wait for other lanes, and the
// end of each loop around one. At a point every lane goes back to a single vote of its warp, and
// only those at the earliest point go on.
//
// Invariants:
// - Points are numbered in a topological order of the edges that lead forward, in which each loop
//   is contiguous. So no lane can still come to the earliest point in this iteration.
// - Between two points a lane waits for no other, so each one that has not returned gets to vote.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::gpu {

/// Replaces the calls of `__dpcxx_warp_tangle`, and leaves kernels without one as they are. It must
/// run before the device library is linked, which defines the vote, `__dpcxx_warp_turn`.
llvm::Error lowerTangles(llvm::Module &);

} // namespace dpcxx::gpu
