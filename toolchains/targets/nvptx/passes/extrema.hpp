#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Keeps ptxas from fusing a sum with a minimum or maximum where it sees specialization constants,
/// since it may then lose a sign.
void separateExtrema(llvm::Module &);

} // namespace dpcxx::nvptx
