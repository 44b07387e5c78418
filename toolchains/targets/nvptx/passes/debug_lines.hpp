#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// ptxas does not optimise code that has DWARF sections, so optimised code keeps only its lines.
void keepOnlyLineDirectives(llvm::Module &);

} // namespace dpcxx::nvptx
