// Code for GPUs lets neighbouring work-items read neighbouring memory, and each of them leap ahead
// in a loop. A gang that ran such a loop to its end would use a sliver of each page, or even of
// each cache line, and the next gang would fetch them all again. So it *pauses* every few
// iterations, and the other gangs catch up. A pause only picks one of the orders in which gangs may
// run.
#pragma once

#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

namespace dpcxx::cpu {

/// Puts a pause into each such loop, which voids the analysis. Says whether there was one.
bool addPauses(const Divergence &);

/// Moves each pause into a new outer loop, so that it ends a run of iterations. This comes after
/// vectorisation, since to its lanes that would be one more way to leave the loop.
void spaceOutPauses(llvm::Function &kernel);

} // namespace dpcxx::cpu
