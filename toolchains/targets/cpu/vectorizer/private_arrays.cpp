#include "toolchains/targets/cpu/vectorizer/private_arrays.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr StringLiteral Interleaved = "dpcxx.interleaved";
/// A copy of more pieces than this is a loop.
static constexpr uint64_t FewPieces = 16;

bool isInterleaved(const AllocaInst &variable) { return variable.hasMetadata(Interleaved); }

uint64_t roomFor(const AllocaInst &variable) {
  const uint64_t size = *variable.getAllocationSize(variable.getDataLayout());
  return alignTo(std::max<uint64_t>(size, 1), variable.getAlign());
}

std::optional<Accesses> accessesOf(AllocaInst &variable) {
  SetVector<Value *> pointers;
  SetVector<Instruction *> accesses;
  pointers.insert(&variable);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (const Use &use : pointers[i]->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user) && user->getType()->isPointerTy())
        pointers.insert(user);
      else if (isa<LoadInst, MemIntrinsic>(user) ||
               (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()))
        accesses.insert(user);
      else if (!isa<ICmpInst, LifetimeIntrinsic>(user))
        return std::nullopt;
    }
  for (Value *pointer : pointers)
    for (Value *source : cast<Instruction>(pointer)->operands())
      if (source->getType()->isPointerTy() && !pointers.contains(source) &&
          !isa<UndefValue>(source))
        return std::nullopt;
  return Accesses(accesses.begin(), accesses.end());
}

/// The largest size of the pieces into which the access can be cut, or 0.
static uint64_t pieceOf(const Instruction &access) {
  if (access.isAtomic() || access.isVolatile())
    return 0;
  if (const auto *block = dyn_cast<MemIntrinsic>(&access)) {
    const auto *length = dyn_cast<ConstantInt>(block->getLength());
    if (!length || isa<MemMoveInst>(block))
      return 0;
    Align alignment = std::min(block->getDestAlign().valueOrOne(), Align(8));
    if (const auto *copy = dyn_cast<MemCpyInst>(block))
      alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
    return commonAlignment(alignment, length->getZExtValue()).value();
  }
  Type *type = getLoadStoreType(&access);
  const uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  if ((!type->isIntOrPtrTy() && !type->isFloatingPointTy()) || bits % 8 != 0)
    return 0;
  return commonAlignment(std::min(getLoadStoreAlignment(&access), Align(8)), bits / 8).value();
}

static void expand(MemIntrinsic &block, uint64_t piece) {
  IRBuilder<> builder(&block);
  Type *type = builder.getIntNTy(8 * piece);
  const uint64_t count = cast<ConstantInt>(block.getLength())->getZExtValue() / piece;
  const auto read = [&](Value *index) -> Value * {
    if (auto *copy = dyn_cast<MemCpyInst>(&block))
      return builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index),
                                       Align(piece));
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(block).getValue(), type),
                             builder.getInt(APInt::getSplat(8 * piece, APInt(8, 1))));
  };
  const auto write = [&](Value *index, Value *value) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, block.getRawDest(), index),
                               Align(piece));
  };
  if (count <= FewPieces) {
    SmallVector<Value *> values;
    for (const uint64_t index : seq(count))
      values.push_back(read(builder.getInt64(index)));
    for (const uint64_t index : seq(count))
      write(builder.getInt64(index), values[index]);
  } else {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), block.getIterator());
    builder.SetInsertPoint(body);
    write(index, read(index));
  }
  block.eraseFromParent();
}

static void split(Instruction &access, uint64_t piece) {
  Type *type = getLoadStoreType(&access);
  const uint64_t size = access.getDataLayout().getTypeStoreSize(type);
  if (size == piece)
    return;
  IRBuilder<> builder(&access);
  Type *whole = builder.getIntNTy(8 * size), *part = builder.getIntNTy(8 * piece);
  auto *store = dyn_cast<StoreInst>(&access);
  Value *bits = store ? builder.CreateBitOrPointerCast(store->getValueOperand(), whole)
                      : Constant::getNullValue(whole);
  for (uint64_t offset = 0; offset < size; offset += piece) {
    Value *address =
        builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(offset));
    if (store) {
      builder.CreateAlignedStore(builder.CreateTrunc(builder.CreateLShr(bits, 8 * offset), part),
                                 address, Align(piece));
      continue;
    }
    Value *loaded = builder.CreateAlignedLoad(part, address, Align(piece));
    bits = builder.CreateOr(builder.CreateShl(builder.CreateZExt(loaded, whole), 8 * offset), bits);
  }
  if (!store)
    access.replaceAllUsesWith(builder.CreateBitOrPointerCast(bits, type));
  access.eraseFromParent();
}

/// Returns the size of the variable's elements, or 0 if it cannot be interleaved.
static uint64_t elementSizeOf(AllocaInst &variable) {
  const std::optional<Accesses> accesses = accessesOf(variable);
  if (!accesses || variable.getDataLayout().isBigEndian())
    return 0;
  uint64_t piece = std::min<uint64_t>(variable.getAlign().value(), 8);
  for (const Instruction *access : *accesses)
    piece = std::min(piece, pieceOf(*access));
  return piece;
}

void prepareVariables(Function &kernel) {
  std::vector<AllocaInst *> variables;
  for (Instruction &instruction : kernel.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction))
      variables.push_back(variable);
  // A copy that becomes a loop splits its block, and must take no variable out of the entry.
  for (AllocaInst *variable : reverse(variables))
    variable->moveBefore(kernel.getEntryBlock().begin());
  // A copy between two variables is cut for one of them, which may make its pieces too small for
  // the other. So no variable is marked before all copies are gone.
  for (AllocaInst *variable : variables)
    if (const uint64_t piece = elementSizeOf(*variable))
      for (Instruction *access : accessesOf(*variable).value_or(Accesses()))
        if (auto *block = dyn_cast<MemIntrinsic>(access))
          expand(*block, piece);
  for (AllocaInst *variable : variables)
    if (const uint64_t piece = elementSizeOf(*variable)) {
      for (Instruction *access : accessesOf(*variable).value_or(Accesses()))
        if (auto *block = dyn_cast<MemIntrinsic>(access))
          expand(*block, piece);
        else
          split(*access, piece);
      variable->setMetadata(Interleaved, MDNode::get(kernel.getContext(), {}));
    }

  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (auto *block = dyn_cast<MemIntrinsic>(&instruction))
      if (const uint64_t piece = pieceOf(*block);
          piece >= 4 && cast<ConstantInt>(block->getLength())->getZExtValue() <= 4 * piece)
        expand(*block, piece);
}

} // namespace dpcxx::cpu
