// If neither the sum nor the product wraps as an unsigned number, no part of the whole does: each
// is at most the whole. With a factor above 1, the sum is then not negative. So if the product does
// not wrap as a signed number either, the whole is below 2^31, and so is each part.
#include "toolchains/targets/nvptx/passes/constant_offsets.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace dpcxx::nvptx {

void exposeConstantOffsets(llvm::Function &function) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction &product : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::Value *index = nullptr;
    llvm::ConstantInt *offset = nullptr, *factor = nullptr;
    const auto sum = m_NUWAddLike(m_Value(index), m_ConstantInt(offset));
    if (!product.getType()->isIntegerTy(32) ||
        !match(&product, m_CombineOr(m_NUWShl(sum, m_ConstantInt(factor)),
                                     m_NUWMul(sum, m_ConstantInt(factor)))) ||
        !factor->getValue().sgt(1))
      continue;
    llvm::IRBuilder<> builder(&product);
    const auto scale = [&](llvm::Value *term) {
      return product.getOpcode() == llvm::Instruction::Shl
                 ? builder.CreateShl(term, factor, "", true, product.hasNoSignedWrap())
                 : builder.CreateMul(term, factor, "", true, product.hasNoSignedWrap());
    };
    product.replaceAllUsesWith(
        builder.CreateAdd(scale(index), scale(offset), "", true, product.hasNoSignedWrap()));
    product.eraseFromParent();
  }
}

} // namespace dpcxx::nvptx
