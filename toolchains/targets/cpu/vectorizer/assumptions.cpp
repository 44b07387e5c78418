#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

static constexpr StringLiteral Assumed = "dpcxx.assumed";

bool isAssumed(const Instruction &instruction) { return instruction.hasMetadata(Assumed); }

void markAsAssumed(Instruction &instruction) {
  instruction.setMetadata(Assumed, MDNode::get(instruction.getContext(), {}));
}

namespace {

class Assumptions {
public:
  Assumptions(const Divergence &divergence, bool mayAssume)
      : divergence(divergence), mayAssume(mayAssume), entry(*divergence.order[0].block) {}

  bool run() {
    std::vector<Instruction *> candidates;
    for (Instruction &instruction : instructions(entry.getParent()))
      if (divergence.shapeOf(&instruction).kind == Shape::Likely && widensIndex(instruction))
        candidates.push_back(&instruction);
    bool hasChanged = false;
    for (Instruction *extension : candidates) {
      const bool isSigned = divergence.ruleFor(*extension).isSigned;
      const bool isSignExtension = isa<SExtInst, ZExtInst>(extension) && isSigned;
      if (isSignExtension && indexesLocalMemory(*extension)) {
        markAsAssumed(*extension);
        hasChanged = true;
      } else if (!assume(*extension, isSigned) && isSignExtension) {
        hasChanged |= distribute(*extension);
      }
    }
    for (const auto &[key, range] : ranges)
      test(std::get<0>(key), std::get<1>(key), std::get<2>(key), range);
    return hasChanged || !ranges.empty();
  }

private:
  /// The index without its constant part, the bits of it that count, and whether they are signed.
  using Key = std::tuple<Value *, unsigned, int>;
  /// What is added to its base, in any lane.
  struct Range {
    int64_t lowest, highest;
  };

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

  /// Local memory is small. So is the index of any lane that stays within it, and the other lanes
  /// are too near to overflow. The addresses of a gang that has no such lane are poison.
  static bool indexesLocalMemory(const Instruction &extension) {
    return all_of(extension.users(), [&](const User *user) {
      const auto *address = dyn_cast<GetElementPtrInst>(user);
      return address && address->isInBounds() && address->getNumIndices() == 1 &&
             isInLocalMemory(address);
    });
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

  void hoist(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || instruction->getParent() == &entry)
      return;
    for (Value *operand : instruction->operands())
      hoist(operand);
    instruction->dropUBImplyingAttrsAndMetadata();
    instruction->moveBefore(entry.getTerminator()->getIterator());
  }

  /// Indices that differ by constants share one assumption.
  bool assume(Instruction &extension, bool isSigned) {
    // Each is tested for every gang.
    constexpr size_t Most = 16;
    Value *index = extension.getOperand(0), *root = index;
    const unsigned bits =
        extension.getOpcode() == Instruction::AShr ? index->getType()->getIntegerBitWidth() : 32;
    const int64_t limit = int64_t(1) << (bits - 3);
    int64_t offset = 0;
    Value *term = nullptr;
    if (const APInt *constant = nullptr; match(index, m_AddLike(m_Value(term), m_APInt(constant))))
      root = term, offset = SignExtend64(constant->getZExtValue(), bits);
    const int64_t stride = SignExtend64(divergence.shapeOf(index).stride, bits);
    const Key key = {root, bits, isSigned};
    if (unsigned budget = 32; !mayAssume || offset < (isSigned ? -limit : 0) || offset > limit ||
                              stride < -limit / 64 || stride > limit / 64 ||
                              (ranges.size() == Most && !ranges.contains(key)) ||
                              !isKnownAtStart(root, isSigned, budget))
      return false;
    const int64_t last = offset + stride * (divergence.width - 1);
    Range &range = ranges.try_emplace(key, Range{offset, offset}).first->second;
    range = {std::min({range.lowest, offset, last}), std::max({range.highest, offset, last})};
    markAsAssumed(extension);
    return true;
  }

  void test(Value *root, unsigned bits, bool isSigned, Range range) {
    hoist(root);
    IRBuilder<> builder(entry.getTerminator());
    Value *lowest = builder.CreateAdd(builder.CreateTrunc(root, builder.getIntNTy(bits)),
                                      builder.getInt(APInt(bits, range.lowest, true)));
    const APInt end = isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
    markAsAssumed(*cast<Instruction>(
        builder.CreateICmp(isSigned ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, lowest,
                           builder.getInt(end - (range.highest - range.lowest)))));
  }

  /// A sum that cannot overflow is extended term by term, so `a[k * n + i]` needs only an
  /// assumption about `i`, or none if that is small.
  bool distribute(Instruction &extension) {
    Value *index = extension.getOperand(0);
    SmallVector<std::pair<Instruction::BinaryOps, Value *>> terms;
    for (Value *left = nullptr, *right = nullptr;;) {
      const bool isSum = match(index, m_NSWAddLike(m_Value(left), m_Value(right)));
      if (isSum && divergence.shapeOf(left).isUniform())
        std::swap(left, right);
      if ((!isSum && !match(index, m_NSWSub(m_Value(left), m_Value(right)))) ||
          !divergence.shapeOf(right).isUniform())
        break;
      terms.emplace_back(isSum ? Instruction::Add : Instruction::Sub, right);
      index = left;
    }
    if (terms.empty())
      return false;
    IRBuilder<> builder(&extension);
    Instruction *wide = builder.Insert(new SExtInst(index, extension.getType()));
    if (divergence.ruleFor(*wide).shape.kind != Shape::Exact && !assume(*wide, /*isSigned=*/true)) {
      wide->eraseFromParent();
      return false;
    }
    Value *sum = wide;
    for (const auto &[operation, term] : reverse(terms))
      sum = builder.CreateBinOp(operation, sum, builder.CreateSExt(term, sum->getType()));
    extension.replaceAllUsesWith(sum);
    return true;
  }

  const Divergence &divergence;
  const bool mayAssume;
  BasicBlock &entry;
  MapVector<Key, Range> ranges;
};

} // namespace

bool makeIndicesExact(const Divergence &divergence, bool mayAssume) {
  return Assumptions(divergence, mayAssume).run();
}

} // namespace dpcxx::cpu
