#include "toolchains/targets/nvptx/passes/narrow_arithmetic.hpp"

#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>

namespace dpcxx::nvptx {

constexpr llvm::StringLiteral Narrow = "__dpcxx_nvptx_narrow", Small = "__dpcxx_nvptx_small";

llvm::DataLayout withoutNative64Bits(const llvm::DataLayout &layout) {
  std::string text = layout.getStringRepresentation();
  constexpr llvm::StringLiteral Widths = "-n16:32:64";
  if (const size_t at = text.find(Widths); at != std::string::npos)
    text.replace(at, Widths.size(), "-n16:32");
  return llvm::DataLayout(text);
}

llvm::Value *emitNarrowValue(llvm::IRBuilderBase &builder, llvm::Value *wide) {
  llvm::Type *type = builder.getInt32Ty();
  llvm::CallInst *call = callLibrary(builder, Narrow, type, builder.CreateTrunc(wide, type));
  call->setDoesNotAccessMemory();
  call->addFnAttr(llvm::Attribute::WillReturn);
  call->getCalledFunction()->setSpeculatable();
  return call;
}

void describeSmallValues(llvm::Module &module) {
  llvm::Function *small = module.getFunction(Small);
  if (!small)
    return;
  small->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt::getSignedMinValue(32)});
  small->setNotConvergent();
  for (llvm::User *user : small->users())
    llvm::cast<llvm::CallInst>(user)->setNotConvergent();
}

void unwrapNarrowValues(llvm::Module &module) {
  for (const llvm::StringRef name : {Narrow, Small})
    for (llvm::Function *wrapper = module.getFunction(name); wrapper && !wrapper->use_empty();) {
      auto *call = llvm::cast<llvm::CallInst>(wrapper->user_back());
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
}

} // namespace dpcxx::nvptx
