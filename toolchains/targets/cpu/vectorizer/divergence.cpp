#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"
#include "toolchains/targets/cpu/vectorizer/calls.hpp"
#include "toolchains/targets/cpu/vectorizer/private_arrays.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

static void insertSorted(SmallVectorImpl<unsigned> &set, ArrayRef<unsigned> more) {
  SmallVector<unsigned, 8> all;
  std::set_union(set.begin(), set.end(), more.begin(), more.end(), std::back_inserter(all));
  set.assign(all);
}

/// Its vector form has no branch and no loop over the lanes, and cannot trap.
static bool isPlainArithmetic(const Instruction &instruction) {
  if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FRem ||
      instruction.getType()->isVectorTy())
    return false;
  constexpr Intrinsic::ID Simple[] = {Intrinsic::fmuladd, Intrinsic::fabs,   Intrinsic::copysign,
                                      Intrinsic::minnum,  Intrinsic::maxnum, Intrinsic::abs};
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return (isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, CastInst, GetElementPtrInst,
              MinMaxIntrinsic>(instruction) ||
          (call && is_contained(Simple, call->getIntrinsicID()))) &&
         !instruction.getOperand(0)->getType()->isVectorTy();
}

Divergence::Divergence(const BlockOrder &order, unsigned width, bool indexIsAligned)
    : order(order), width(width), indexIsAligned(indexIsAligned), states(order.size()) {
  assert(order.leadsForward());
  for (const Argument &parameter : order[0].block->getParent()->args())
    shapes[&parameter] = shapeOfParameter(parameter);
  for (Instruction &instruction : *order[0].block)
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && isInterleaved(*variable))
      for (const Instruction *access : accessesOf(*variable).value_or(Accesses()))
        interleaved[access] = variable;

  for (unsigned position = 0; position + 1 < order.size(); ++position) {
    const BlockOrder::Node &node = order[position];
    if (node.block && mayBeIdle(position)) {
      goOn(position, {});
      if (isHarmless(position))
        for (const unsigned target : node.targets)
          states[target].isDeferred = true;
    }
    if (!node.block) {
      if (!endLoop(position))
        position = node.parent - 1;
      continue;
    }
    for (const Instruction &instruction : *node.block)
      update(instruction);
    if (isDivergent(*node.block->getTerminator()))
      goOn(position, node.targets);
    else
      for (const unsigned target : node.targets)
        goOn(position, target);
  }
}

/// Notes that lanes leave for all the targets at once.
void Divergence::goOn(unsigned from, ArrayRef<unsigned> targets) {
  SmallVector<unsigned, 8> needed(waitingAt(from));
  insertSorted(needed, targets);
  assert(needed.front() > from);
  for (const unsigned target : targets) {
    states[target].isMixed |= binary_search(states[from].waiting, target);
    states[target].isDeferred |= targets.size() > 1 || target != needed.front();
  }
  insertSorted(states[needed.front()].waiting, ArrayRef(needed).drop_front());
}

/// Says whether the loop's header is stable.
bool Divergence::endLoop(unsigned node) {
  const Loop *loop = order[node].loop;
  const auto isExit = [&](unsigned waiting) {
    const BasicBlock *block = order[waiting].block;
    return block && loop->contains(*pred_begin(block));
  };
  bool isStable = true;
  if (any_of(waitingAt(node), isExit) && divergentLoops.insert(loop).second) {
    SmallVector<BasicBlock *> exits;
    loop->getUniqueExitBlocks(exits);
    for (const BasicBlock *exit : exits) {
      insertSorted(states[order[node].parent].waiting, order.positionOf(exit));
      states[order.positionOf(exit)].isDeferred = true;
    }
    isStable = false;
  }
  for (const PHINode &phi : loop->getHeader()->phis())
    isStable &= !update(phi);
  if (isStable && isDivergent(loop))
    goOn(node, {});
  return isStable;
}

bool Divergence::mayBeIdle(unsigned node) const {
  if (!order[node].block)
    return isDivergent(order[node].loop);
  return states[node].isDeferred && !order[node].rejoins && !states[node].waiting.empty();
}

/// Running it with no lane does nothing, and costs less than a branch that is hard to predict.
bool Divergence::isHarmless(unsigned node) const {
  constexpr size_t Few = 16;
  const BasicBlock *block = order[node].block;
  if (!block || order[node].targets.empty() ||
      any_of(order[node].children, [&](unsigned child) { return order[child].rejoins; }))
    return false;
  const auto work = make_range(block->getFirstNonPHIIt(), block->back().getIterator());
  return hasNItemsOrLess(work, Few) && all_of(work, isPlainArithmetic);
}

bool Divergence::needsGuard(unsigned node) const {
  return mayBeIdle(node) && !(isHarmless(node) && (order[node].targets.size() == 1 ||
                                                   isDivergent(order[node].block->back())));
}

bool Divergence::isDivergent(const Instruction &terminator) const {
  return terminator.getNumSuccessors() > 1 && !shapeOf(terminator.getOperand(0)).isUniform() &&
         order[order.positionOf(terminator.getParent())].targets.size() > 1;
}

Shape Divergence::shapeOf(const Value *value) const {
  return isa<Instruction, Argument>(value) ? shapes.lookup(value) : Uniform;
}

bool Divergence::update(const Instruction &instruction) {
  const Shape found = compute(instruction);
  Shape &shape = shapes[&instruction];
  const Shape old = std::exchange(shape, join(shape, found));
  return old != shape;
}

bool Divergence::isAligned(const Value *value) const {
  while ((isa<TruncInst, ZExtInst, SExtInst>(value) ||
          match(value, m_Shl(m_Value(), m_ConstantInt()))) &&
         shapeOf(value).kind == Shape::Exact && shapeOf(value).stride > 0)
    value = cast<Instruction>(value)->getOperand(0);
  if (const auto *rest = dyn_cast<BinaryOperator>(value);
      rest && rest->getOpcode() == Instruction::URem && isAssumed(*rest))
    return isAligned(rest->getOperand(0));
  const Primitive id = primitiveCalledBy(*value);
  return id == Primitive::Lane || id == (indexIsAligned ? Primitive::Index : Primitive::X);
}

AffineRule Divergence::ruleFor(const Instruction &instruction) const {
  AffineRule rule =
      affineRuleFor(instruction, {width, [&](const Value *value) { return shapeOf(value); },
                                  [&](const Value *value) { return isAligned(value); }});
  if (isAssumed(instruction) && rule.shape.isAffine()) {
    assert(shapeOf(instruction.getOperand(0)).kind == Shape::Exact);
    rule.shape.kind = Shape::Exact;
  }
  return rule;
}

Shape Divergence::shapeOfPhi(const PHINode &phi) const {
  Shape shape;
  for (const Value *incoming : phi.incoming_values())
    if (!isa<UndefValue>(incoming))
      shape = join(shape, shapeOf(incoming));
  if (!isMixed(order.positionOf(phi.getParent())))
    return shape.kind == Shape::Unknown ? Uniform : shape;
  // In most gangs, all lanes take the same side of a test for the edge of the data.
  return shape.stride != 0 && phi.getNumIncomingValues() > 1 ? Shape{Shape::Likely, shape.stride}
                                                             : Varying;
}

/// `Unknown` for a function of its arguments.
Shape Divergence::shapeOfCall(const CallInst &call) const {
  switch (primitiveCalledBy(call)) {
  case Primitive::None:
    // Filling or copying twice changes nothing more.
    return isa<MemSetInst, MemCpyInst>(call) || (call.onlyReadsMemory() && !call.isInlineAsm())
               ? Shape()
               : Varying;
  case Primitive::X:
  case Primitive::Index:
  case Primitive::Lane:
    return {Shape::Exact, 1};
  case Primitive::Exchange:
    return shapeOf(call.getArgOperand(1)).isUniform() ? Uniform : Varying;
  default:
    return Uniform;
  }
}

Shape Divergence::compute(const Instruction &instruction) const {
  if (const auto *phi = dyn_cast<PHINode>(&instruction))
    return shapeOfPhi(*phi);
  if (const auto *variable = dyn_cast<AllocaInst>(&instruction)) {
    assert(variable->isStaticAlloca());
    return {Shape::Exact, isInterleaved(*variable) ? 0 : int64_t(roomFor(*variable))};
  }
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    if (const Shape shape = shapeOfCall(*call); shape.kind != Shape::Unknown)
      return shape;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || interleavedVariableOf(instruction))
    return Varying;
  if (all_of(instruction.operands(), [&](const Value *from) { return shapeOf(from).isUniform(); }))
    return Uniform;
  if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
    const bool isLikelyUniform = shapeOf(load->getPointerOperand()) == Shape{Shape::Likely};
    return isLikelyUniform && load->isSimple() && load->getType()->isIntegerTy(32)
               ? Shape{Shape::Likely}
               : Varying;
  }
  return instruction.mayReadOrWriteMemory() ? Varying : ruleFor(instruction).shape;
}

} // namespace dpcxx::cpu
