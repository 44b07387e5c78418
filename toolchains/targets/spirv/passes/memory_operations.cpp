// Copies and fills of memory, and atomic loads and stores.
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

using namespace llvm;

namespace dpcxx::spirv {

/// All loads come before the stores, so this serves for overlapping ranges too.
static void expandInline(MemIntrinsic &call, uint64_t size) {
  IRBuilder<> builder(&call);
  auto *transfer = dyn_cast<MemTransferInst>(&call);
  Align alignment = std::min(call.getDestAlign().valueOrOne(), Align(8));
  if (transfer)
    alignment = std::min(alignment, transfer->getSourceAlign().valueOrOne());
  SmallVector<std::pair<uint64_t, Value *>> pieces;
  for (uint64_t offset = 0, piece = alignment.value(); offset < size; offset += piece) {
    piece = std::min(piece, bit_floor(size - offset));
    IntegerType *type = builder.getIntNTy(piece * 8);
    Value *value = nullptr;
    if (transfer)
      value = builder.CreateAlignedLoad(type, addBytes(builder, transfer->getRawSource(), offset),
                                        Align(piece), call.isVolatile());
    else
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), type),
                                builder.getInt(APInt::getSplat(piece * 8, APInt(8, 1))));
    pieces.emplace_back(offset, value);
  }
  for (const auto &[offset, value] : pieces)
    builder.CreateStore(value, addBytes(builder, call.getRawDest(), offset), call.isVolatile());
}

static void expandMemoryIntrinsic(MemIntrinsic &call) {
  constexpr uint64_t LargestInline = 128;
  const TargetTransformInfo costs(call.getDataLayout());
  if (auto *size = dyn_cast<ConstantInt>(call.getLength());
      size && size->getZExtValue() <= LargestInline) {
    expandInline(call, size->getZExtValue());
  } else if (auto *copy = dyn_cast<MemCpyInst>(&call)) {
    expandMemCpyAsLoop(copy, costs);
  } else if (auto *move = dyn_cast<MemMoveInst>(&call)) {
    // The direction comes from comparing the pointers, so they need one address space.
    IRBuilder<> builder(move);
    Value *to = builder.CreateAddrSpaceCast(move->getRawDest(), builder.getPtrTy(Generic));
    Value *from = builder.CreateAddrSpaceCast(move->getRawSource(), builder.getPtrTy(Generic));
    CallInst *generic =
        builder.CreateMemMove(to, move->getDestAlign(), from, move->getSourceAlign(),
                              move->getLength(), move->isVolatile());
    expandMemMoveAsLoop(cast<MemMoveInst>(generic), costs);
    generic->eraseFromParent();
  } else {
    expandMemSetAsLoop(cast<MemSetInst>(&call));
  }
  call.eraseFromParent();
}

/// LLVM's back end would make an ordinary access of it.
static void lowerAtomicAccess(Instruction &access) {
  IRBuilder<> builder(&access);
  Type *type = getLoadStoreType(&access);
  Type *bits = builder.getIntNTy(access.getDataLayout().getTypeSizeInBits(type));
  auto *store = dyn_cast<StoreInst>(&access);
  const AtomicOrdering order = store ? store->getOrdering() : cast<LoadInst>(access).getOrdering();
  SmallVector<Value *> operands = {
      getLoadStorePointerOperand(&access), builder.getInt32(WidestScope),
      builder.getInt32(isStrongerThanMonotonic(order) ? StrongestSemantics : 0)};
  if (!store)
    return replace(access, builder.CreateBitOrPointerCast(
                               emitInstruction(builder, "AtomicLoad", bits, operands), type));
  operands.push_back(builder.CreateBitOrPointerCast(store->getValueOperand(), bits));
  emitInstruction(builder, "AtomicStore", builder.getVoidTy(), operands);
  store->eraseFromParent();
}

void lowerMemoryOperations(Function &function) {
  for (Instruction *instruction : collect(function)) {
    if (auto *call = dyn_cast<MemIntrinsic>(instruction))
      expandMemoryIntrinsic(*call);
    else if (isa<LoadInst, StoreInst>(instruction) && instruction->isAtomic())
      lowerAtomicAccess(*instruction);
  }
}

} // namespace dpcxx::spirv
