// From the code of one gang, which may be one work-item, to that of a work-group.
//
// The code becomes the body of a loop over the gangs. It is cut at each sync point: the gang notes
// in its frame where it has stopped, and the loop goes on to the next one. An outer loop makes
// rounds, in each of which a `switch` resumes the gangs where they were. So no code is copied, and
// nothing needs to know whether the gangs take the same path.
//
// With barriers alone, each round takes each gang to its next barrier or to its end. Work-items
// that run lane by lane may have other sync points too, and then the runtime *schedules* the
// rounds.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// With `optimize`, what depends only on the kernel's arguments is computed before the loops.
llvm::Error buildWorkItemLoops(llvm::Function &kernel, bool optimize);

} // namespace dpcxx::cpu
