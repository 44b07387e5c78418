#include "toolchains/targets/cpu/vectorizer/masks.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {
namespace {

bool isMask(const Value *value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

/// It makes a mask of masks, and can do the same in any width.
bool isLogic(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && isMask(value) &&
         (instruction->isBitwiseLogicOp() || isa<PHINode, SelectInst>(instruction));
}

class MaskWidener {
public:
  explicit MaskWidener(Function &function) : builder(function.getContext()) {
    for (BasicBlock *block : ReversePostOrderTraversal(&function))
      for (Instruction &instruction : *block)
        if (isMask(&instruction))
          masks.push_back(&instruction);
  }

  void run() {
    for (Instruction *mask : masks)
      wide[mask] = widen(*mask);
    for (Instruction *mask : masks) {
      if (const auto *phi = dyn_cast<PHINode>(mask))
        for (const Use &incoming : phi->incoming_values())
          cast<PHINode>(wide.at(mask))
              ->addIncoming(wideOf(incoming), phi->getIncomingBlock(incoming));
      narrowAtUses(*mask);
    }
    for (Instruction *mask : masks)
      if (isLogic(mask))
        mask->dropAllReferences();
    for (Instruction *mask : masks)
      if (isLogic(mask))
        mask->eraseFromParent();
      else if (auto *unused = cast<Instruction>(wide.at(mask)); unused->use_empty())
        unused->eraseFromParent();
  }

private:
  static Type *wideType(const Value *mask) { return mask->getType()->getWithNewBitWidth(32); }

  Value *wideOf(Value *mask) {
    auto *constant = dyn_cast<Constant>(mask);
    if (!constant)
      return wide.at(mask);
    // Unlike `select`, the bitwise operations would spread poison.
    return builder.CreateSExt(
        Constant::replaceUndefsWith(constant, isa<UndefValue>(constant)
                                                  ? Constant::getNullValue(mask->getType())
                                                  : builder.getFalse()),
        wideType(mask));
  }

  Value *widen(Instruction &mask) {
    builder.SetInsertPoint(isLogic(&mask) ? &mask : mask.getNextNode());
    if (!isLogic(&mask))
      return builder.CreateSExt(&mask, wideType(&mask));
    if (isa<PHINode>(mask))
      return builder.CreatePHI(wideType(&mask), mask.getNumOperands());
    Value *second = wideOf(mask.getOperand(1));
    if (!isa<SelectInst>(mask))
      return builder.CreateBinOp(Instruction::BinaryOps(mask.getOpcode()),
                                 wideOf(mask.getOperand(0)), second);
    Value *third = wideOf(mask.getOperand(2));
    if (!isMask(mask.getOperand(0)))
      return builder.CreateSelect(mask.getOperand(0), second, third);
    Value *first = wideOf(mask.getOperand(0));
    if (match(third, m_Zero()))
      return builder.CreateAnd(first, frozen(second));
    if (match(second, m_AllOnes()))
      return builder.CreateOr(first, frozen(third));
    Value *chosen = builder.CreateAnd(first, frozen(second));
    Value *others = builder.CreateNot(first);
    return builder.CreateOr(chosen, builder.CreateAnd(others, frozen(third)));
  }

  /// An arm of a `select` may be poison in the lanes that do not choose it.
  Value *frozen(Value *arm) { return isa<Constant>(arm) ? arm : builder.CreateFreeze(arm); }

  void narrowAtUses(Instruction &mask) {
    SmallDenseMap<BasicBlock *, Value *> narrowed;
    for (Use &use : make_early_inc_range(mask.uses())) {
      auto *user = cast<Instruction>(use.getUser());
      if (isLogic(user) || (!isLogic(&mask) && user->getParent() == mask.getParent()))
        continue;
      Value *&narrow = narrowed[user->getParent()];
      if (!narrow) {
        auto *source = dyn_cast<Instruction>(wide.at(&mask));
        const bool isHere = source && source->getParent() == user->getParent();
        builder.SetInsertPoint(user->getParent(), isHere
                                                      ? *source->getInsertionPointAfterDef()
                                                      : user->getParent()->getFirstInsertionPt());
        narrow = builder.CreateIsNeg(wide.at(&mask));
      }
      use.set(narrow);
    }
  }

  IRBuilder<> builder;
  std::vector<Instruction *> masks;
  DenseMap<Value *, Value *> wide;
};

} // namespace

void widenMasks(Function &function) { MaskWidener(function).run(); }

} // namespace dpcxx::cpu
