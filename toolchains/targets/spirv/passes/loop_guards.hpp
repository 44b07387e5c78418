#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::spirv {

/// PoCL takes a loop that all work-items enter for one that they run in step, even if they leave it
/// at different times. In a kernel with barriers it then adds barriers to the loops inside, and
/// shares values between work-items. So each loop without a barrier gets a condition that holds for
/// every work-item, but not visibly so. On other drivers, a specialization constant removes it.
void guardLoops(llvm::Module &);

} // namespace dpcxx::spirv
