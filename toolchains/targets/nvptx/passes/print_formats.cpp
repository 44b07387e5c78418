#include "toolchains/targets/nvptx/passes/print_formats.hpp"

#include "runtime/abi/cuda_kernel.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace dpcxx::nvptx {

static bool driverKnows(llvm::StringRef format) {
  unsigned arguments = 0;
  while (format.contains('%')) {
    format = format.split('%').second;
    if (format.consume_front("%"))
      continue;
    format = format.ltrim("-+ #0123456789.");
    if (!format.consume_front("ll") && !format.consume_front("l"))
      format.consume_front("h");
    if (format.find_first_of("cdiouxXpeEfgGaAs") != 0 || ++arguments > abi::MaxPrintfArguments)
      return false;
  }
  return true;
}

void translatePrintFormats(llvm::Module &module) {
  llvm::Function *print = module.getFunction("vprintf");
  if (!print)
    return;
  for (llvm::Use &use : llvm::make_early_inc_range(print->uses())) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    if (!call || !call->isCallee(&use))
      continue;
    if (llvm::StringRef format;
        !llvm::getConstantStringInfo(call->getArgOperand(0)->stripPointerCasts(), format) ||
        !driverKnows(format))
      use =
          module.getOrInsertFunction("__dpcxx_nvptx_vprintf", print->getFunctionType()).getCallee();
  }
}

} // namespace dpcxx::nvptx
