#include "toolchains/targets/nvptx/passes/attributes.hpp"

namespace dpcxx::nvptx {

void retargetFunctions(llvm::Module &module, const Settings &settings) {
  for (llvm::Function &function : module) {
    if (function.isIntrinsic())
      continue;
    // Functions that differ in these would not be inlined into each other.
    for (const char *attribute : {"target-cpu", "target-features", "tune-cpu", "no-builtins"})
      function.removeFnAttr(attribute);
    if (settings.fastMath)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

} // namespace dpcxx::nvptx
