#include "toolchains/targets/nvptx/passes/structure_copies.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx::nvptx {

constexpr uint64_t MaxWidth = 16;

static llvm::Type *pieceType(llvm::IRBuilderBase &builder, uint64_t width) {
  if (width == MaxWidth)
    return llvm::FixedVectorType::get(builder.getInt32Ty(), 4);
  return builder.getIntNTy(8 * width);
}

static void widenFill(llvm::MemSetInst &fill) {
  // LLVM writes out shorter ones itself.
  constexpr uint64_t MinBytes = 128, MaxPieces = 128;
  const auto *length = llvm::dyn_cast<llvm::ConstantInt>(fill.getLength());
  const auto *byte = llvm::dyn_cast<llvm::ConstantInt>(fill.getValue());
  if (!length || !byte || fill.isVolatile())
    return;
  const uint64_t bytes = length->getZExtValue();
  const uint64_t width = llvm::MinAlign(bytes | MaxWidth, fill.getDestAlign().valueOrOne().value());
  if (bytes < MinBytes || bytes > MaxPieces * width)
    return;
  llvm::IRBuilder<> builder(&fill);
  llvm::Type *type = pieceType(builder, width);
  llvm::Constant *value = llvm::ConstantInt::get(
      type, llvm::APInt::getSplat(type->getScalarSizeInBits(), byte->getValue()));
  for (uint64_t offset = 0; offset < bytes; offset += width)
    builder.CreateAlignedStore(
        value, builder.CreateInBoundsPtrAdd(fill.getRawDest(), builder.getInt64(offset)),
        llvm::Align(width));
  fill.eraseFromParent();
}

void widenStructureCopies(llvm::Function &function) {
  constexpr uint64_t MaxPieces = 16;
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto *fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction)) {
      widenFill(*fill);
      continue;
    }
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
    llvm::Type *type = pieceType(builder, width);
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
