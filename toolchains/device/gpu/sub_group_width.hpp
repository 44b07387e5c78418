// A kernel that requires sub-groups narrower than a warp gets aligned parts of one.
#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::gpu {

/// Answers the library's calls of `__dpcxx_gpu_sub_group_width`.
llvm::Error resolveSubGroupWidth(llvm::Module &, uint32_t warpSize);

} // namespace dpcxx::gpu
