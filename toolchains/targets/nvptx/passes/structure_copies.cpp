#include "toolchains/targets/nvptx/passes/structure_copies.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx::nvptx {

void widenStructureCopies(llvm::Function &function) {
  constexpr uint64_t MaxWidth = 16, MaxPieces = 16;
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
    const auto *length = copy ? llvm::dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
    if (!length || copy->isVolatile())
      continue;
    const uint64_t width = llvm::MinAlign(length->getZExtValue() | MaxWidth,
                                          copy->getSourceAlign().valueOrOne().value() |
                                              copy->getDestAlign().valueOrOne().value());
    if (length->getZExtValue() > MaxPieces * width)
      continue;
    llvm::IRBuilder<> builder(copy);
    const auto piece = [&](llvm::Value *base, uint64_t index) {
      return builder.CreateInBoundsPtrAdd(base, builder.getInt64(index * width));
    };
    llvm::Type *type = builder.getIntNTy(8 * width);
    if (width == MaxWidth)
      type = llvm::FixedVectorType::get(builder.getInt32Ty(), 4);
    llvm::SmallVector<llvm::Value *> values;
    while (values.size() < length->getZExtValue() / width)
      values.push_back(builder.CreateAlignedLoad(type, piece(copy->getRawSource(), values.size()),
                                                 llvm::Align(width)));
    for (const auto [index, value] : llvm::enumerate(values))
      builder.CreateAlignedStore(value, piece(copy->getRawDest(), index), llvm::Align(width));
    copy->eraseFromParent();
  }
}

} // namespace dpcxx::nvptx
