#include "toolchains/device/gpu/inlining.hpp"

#include "wrapper/kernel_record.hpp"

namespace dpcxx::gpu {

void inlineWhereFree(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !isKernel(function) &&
        !function.hasFnAttribute(llvm::Attribute::NoInline) &&
        (function.hasOneUse() || function.getName().starts_with("__dpcxx_")))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
}

} // namespace dpcxx::gpu
