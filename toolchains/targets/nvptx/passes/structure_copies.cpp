#include "toolchains/targets/nvptx/passes/structure_copies.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace dpcxx::nvptx {

/// LLVM writes out shorter copies and fills, and makes a loop of the others.
constexpr uint64_t MinLoopBytes = 128;
constexpr uint64_t MaxWidth = 16;

static llvm::Type *pieceType(llvm::IRBuilderBase &builder, uint64_t width) {
  if (width == MaxWidth)
    return llvm::FixedVectorType::get(builder.getInt32Ty(), 4);
  return builder.getIntNTy(8 * width);
}

/// Does the call's work for `pieces` pieces from the offset `start` on.
static void writeOut(llvm::IRBuilderBase &builder, llvm::MemIntrinsic &call, llvm::Value *start,
                     uint64_t pieces, uint64_t width) {
  const auto address = [&](llvm::Value *base, uint64_t piece) {
    return builder.CreateInBoundsPtrAdd(
        base, builder.CreateNUWAdd(start, builder.getInt64(piece * width)));
  };
  llvm::Type *type = pieceType(builder, width);
  const auto valueOf = [&](uint64_t piece) -> llvm::Value * {
    if (auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&call))
      return builder.CreateAlignedLoad(type, address(copy->getRawSource(), piece),
                                       llvm::Align(width));
    const auto *byte = llvm::cast<llvm::ConstantInt>(llvm::cast<llvm::MemSetInst>(call).getValue());
    return llvm::ConstantInt::get(
        type, llvm::APInt::getSplat(type->getScalarSizeInBits(), byte->getValue()));
  };
  for (const auto [piece, value] : llvm::enumerate(llvm::map_to_vector(llvm::seq(pieces), valueOf)))
    builder.CreateAlignedStore(value, address(call.getRawDest(), piece), llvm::Align(width));
}

/// Does the call's work in a loop, but for a few last pieces. Returns how many it has done.
static uint64_t writeLoop(llvm::MemIntrinsic &call, uint64_t pieces, uint64_t width) {
  constexpr uint64_t PiecesPerRound = 8;
  const uint64_t rounds = pieces / PiecesPerRound;
  assert(rounds > 0);
  llvm::IRBuilder<> builder(&call);
  const auto [body, round] =
      llvm::SplitBlockAndInsertSimpleForLoop(builder.getInt64(rounds), call.getIterator());
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  writeOut(builder, call, builder.CreateNUWMul(round, builder.getInt64(PiecesPerRound * width)),
           PiecesPerRound, width);

  llvm::LLVMContext &context = call.getContext();
  llvm::MDNode *loop = llvm::MDNode::getDistinct(
      context, {nullptr, llvm::MDNode::get(
                             context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  body->getParent()->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, loop);
  return rounds * PiecesPerRound;
}

static void widen(llvm::MemIntrinsic &call) {
  const auto *length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (!length || call.isVolatile())
    return;
  const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  const auto *fill = llvm::dyn_cast<llvm::MemSetInst>(&call);
  const uint64_t bytes = length->getZExtValue();
  if (!copy && !(fill && llvm::isa<llvm::ConstantInt>(fill->getValue()) && bytes >= MinLoopBytes))
    return;
  const uint64_t width = llvm::MinAlign(
      bytes | MaxWidth, call.getDestAlign().valueOrOne().value() |
                            (copy ? copy->getSourceAlign().valueOrOne().value() : 0));
  // Each piece of a copy holds registers.
  const uint64_t pieces = bytes / width, mostWrittenOut = copy ? 16 : 128;
  const bool needsLoop = pieces > mostWrittenOut;
  if (needsLoop && (bytes < MinLoopBytes || llvm::isa<llvm::MemMoveInst>(call)))
    return;
  const uint64_t done = needsLoop ? writeLoop(call, pieces, width) : 0;
  llvm::IRBuilder<> builder(&call);
  writeOut(builder, call, builder.getInt64(done * width), pieces - done, width);
  call.eraseFromParent();
}

void widenStructureCopies(llvm::Function &function) {
  llvm::SmallVector<llvm::MemIntrinsic *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
      calls.push_back(call);
  llvm::for_each(llvm::make_pointee_range(calls), widen);
}

} // namespace dpcxx::nvptx
