#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

static constexpr StringLiteral Assumed = "dpcxx.assumed";

bool isAssumed(const Instruction &instruction) { return instruction.hasMetadata(Assumed); }

namespace {

class Assumptions {
public:
  explicit Assumptions(const Divergence &divergence)
      : divergence(divergence), entry(*divergence.order[0].block) {}

  bool run() {
    std::vector<Instruction *> candidates;
    for (Instruction &instruction : instructions(entry.getParent()))
      if (divergence.shapeOf(&instruction).kind == Shape::Likely && widensIndex(instruction))
        candidates.push_back(&instruction);
    for (Instruction *extension : candidates) {
      const AffineRule rule = divergence.ruleFor(*extension);
      if (isa<SExtInst, ZExtInst>(extension) && rule.isSigned)
        distribute(*extension);
      else if (canAssume(extension, rule.isSigned))
        assume(*extension);
    }
    return count != 0;
  }

private:
  /// In any of the forms that LLVM gives to a conversion from 32 bits.
  bool widensIndex(const Instruction &instruction) const {
    if (!instruction.getType()->isIntegerTy(64) || isa<PHINode>(instruction) ||
        divergence.shapeOf(instruction.getOperand(0)).kind != Shape::Exact)
      return false;
    if (isa<SExtInst, ZExtInst>(instruction))
      return instruction.getOperand(0)->getType()->isIntegerTy(32);
    return match(&instruction, m_And(m_Value(), m_SpecificInt(UINT32_MAX))) ||
           (match(&instruction, m_AShr(m_Value(), m_ConstantInt())) &&
            divergence.ruleFor(instruction).test == AffineRule::NoWrap);
  }

  /// An unsigned difference is left out, since it often does wrap around in idle lanes.
  static bool isKnownAtStart(const Value *value, bool isSigned, unsigned &budget) {
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || isIdentity(*value))
      return true;
    if (budget-- == 0 || isa<PHINode>(value) || !isSafeToSpeculativelyExecute(instruction) ||
        (!isSigned &&
         match(value, m_CombineOr(m_Sub(m_Value(), m_Value()), m_Add(m_Value(), m_Negative())))))
      return false;
    if (const auto *load = dyn_cast<LoadInst>(value))
      return isa<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
    return isa<BinaryOperator, CastInst>(value) &&
           all_of(instruction->operands(),
                  [&](const Value *operand) { return isKnownAtStart(operand, isSigned, budget); });
  }

  bool canAssume(const Value *value, bool isSigned) const {
    // Each is tested for every gang, and keeps a register or a place in its frame.
    constexpr unsigned Most = 16;
    unsigned budget = 32;
    return count < Most && isKnownAtStart(value, isSigned, budget);
  }

  void hoist(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || instruction->getParent() == &entry)
      return;
    for (Value *operand : instruction->operands())
      hoist(operand);
    instruction->dropUBImplyingAttrsAndMetadata();
    instruction->moveBefore(entry.getTerminator()->getIterator());
  }

  void assume(Instruction &extension) {
    hoist(&extension);
    extension.setMetadata(Assumed, MDNode::get(entry.getContext(), {}));
    ++count;
  }

  /// A sum that cannot overflow is extended term by term, so `a[i - 1]` and `a[k * n + i]` need
  /// only the assumption about `i`.
  void distribute(Instruction &extension) {
    Value *index = extension.getOperand(0);
    SmallVector<std::pair<Instruction::BinaryOps, Value *>> terms;
    for (Value *left = nullptr, *right = nullptr; !extensions.contains(index);) {
      const bool isSum = match(index, m_NSWAddLike(m_Value(left), m_Value(right)));
      if (isSum && divergence.shapeOf(left).isUniform())
        std::swap(left, right);
      if ((!isSum && !match(index, m_NSWSub(m_Value(left), m_Value(right)))) ||
          !divergence.shapeOf(right).isUniform())
        break;
      terms.emplace_back(isSum ? Instruction::Add : Instruction::Sub, right);
      index = left;
    }
    if (!extensions.contains(index)) {
      if (!canAssume(index, /*isSigned=*/true))
        return;
      hoist(index);
      auto *wide = new SExtInst(index, extension.getType(), "",
                                *cast<Instruction>(index)->getInsertionPointAfterDef());
      assume(*wide);
      extensions[index] = wide;
    }
    IRBuilder<> builder(&extension);
    Value *sum = extensions.at(index);
    for (const auto &[operation, term] : reverse(terms))
      sum = builder.CreateBinOp(operation, sum, builder.CreateSExt(term, sum->getType()));
    extension.replaceAllUsesWith(sum);
  }

  const Divergence &divergence;
  BasicBlock &entry;
  DenseMap<Value *, Value *> extensions;
  unsigned count = 0;
};

} // namespace

bool assumeNoOverflow(const Divergence &divergence) { return Assumptions(divergence).run(); }

} // namespace dpcxx::cpu
