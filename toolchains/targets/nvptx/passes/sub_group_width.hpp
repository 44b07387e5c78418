// A kernel that requires sub-groups narrower than a warp gets aligned parts of one.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Answers the library's calls of `__dpcxx_nvptx_sub_group_width`.
llvm::Error resolveSubGroupWidth(llvm::Module &);

} // namespace dpcxx::nvptx
