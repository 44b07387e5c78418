#include "toolchains/targets/cpu/vectorizer/pauses.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

/// In bytes. It also stands for any step that is not a constant.
static constexpr double Far = 512;
static constexpr int64_t CacheLine = 64;

/// Estimates how much the value changes from one iteration to the next.
static double stepOf(const Value *value, const Loop &loop, unsigned depth = 0) {
  constexpr unsigned Deepest = 8;
  if (loop.isLoopInvariant(value) || depth == Deepest)
    return 0;
  const auto *instruction = cast<Instruction>(value);
  const auto step = [&](unsigned operand) {
    return stepOf(instruction->getOperand(operand), loop, depth + 1);
  };
  const APInt *constant = nullptr;
  if (const auto *phi = dyn_cast<PHINode>(value)) {
    if (phi->getParent() != loop.getHeader())
      return 0;
    const Value *next = phi->getIncomingValueForBlock(loop.getLoopLatch());
    return match(next, m_CombineOr(m_Add(m_Specific(phi), m_APInt(constant)),
                                   m_PtrAdd(m_Specific(phi), m_APInt(constant))))
               ? constant->abs().roundToDouble()
               : Far;
  }
  if (const auto *address = dyn_cast<GetElementPtrInst>(value)) {
    const double size = address->getDataLayout().getTypeAllocSize(address->getSourceElementType());
    return step(0) + (address->hasIndices() ? size * step(1) : 0);
  }
  if (match(value, m_Shl(m_Value(), m_APInt(constant))))
    return std::ldexp(step(0), constant->getLimitedValue(64));
  if (match(value, m_AShr(m_Value(), m_APInt(constant))))
    return std::ldexp(step(0), -int(constant->getLimitedValue(64)));
  if (match(value, m_Mul(m_Value(), m_APInt(constant))))
    return step(0) * constant->abs().roundToDouble();
  if (isa<BinaryOperator>(value))
    return (step(0) + step(1)) * (instruction->getOpcode() == Instruction::Mul ? Far : 1);
  return instruction->isCast() ? step(0) : 0;
}

static bool leaps(const Loop &loop, const Divergence &divergence) {
  bool found = false;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      if (isBarrier(instruction))
        return false;
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (!address || found)
        continue;
      const Shape shape = divergence.shapeOf(address);
      found = shape.stride != 0 && std::abs(shape.stride) <= CacheLine &&
              !isa<AllocaInst>(getUnderlyingObject(address)) && !isInLocalMemory(address) &&
              stepOf(address, loop) >= Far;
    }
  return found;
}

bool addPauses(const Divergence &divergence) {
  bool added = false;
  for (const Loop *loop : divergence.order.loops.getLoopsInPreorder())
    if (loop->isInnermost() && leaps(*loop, divergence)) {
      IRBuilder<> builder(loop->getHeader(), loop->getHeader()->getFirstInsertionPt());
      callPrimitive(builder, Primitive::Pause);
      added = true;
    }
  return added;
}

// Each iteration of a run is a stream for the processor's prefetcher, and often a way of one set of
// its cache.
static constexpr unsigned Iterations = 8;

/// What the value will be in the next run, or null. This only computes, and cannot trap.
static Value *inNextRun(IRBuilderBase &builder, Value *value, const Loop &loop,
                        unsigned depth = 0) {
  constexpr unsigned Deepest = 8;
  if (loop.isLoopInvariant(value))
    return value;
  auto *instruction = cast<Instruction>(value);
  if (auto *phi = dyn_cast<PHINode>(value)) {
    Value *step = nullptr;
    if (phi->getParent() != loop.getHeader() || !loop.getLoopLatch() ||
        !match(phi->getIncomingValueForBlock(loop.getLoopLatch()),
               m_c_Add(m_Specific(phi), m_Value(step))) ||
        !loop.isLoopInvariant(step))
      return nullptr;
    return builder.CreateAdd(
        phi, builder.CreateMul(step, ConstantInt::get(step->getType(), Iterations)));
  }
  if (depth == Deepest || instruction->isIntDivRem() ||
      !isa<BinaryOperator, CastInst, GetElementPtrInst>(value))
    return nullptr;
  SmallVector<Value *> operands;
  for (Value *operand : instruction->operands())
    if (!operands.emplace_back(inNextRun(builder, operand, loop, depth + 1)))
      return nullptr;
  Instruction *copy = instruction->clone();
  copy->dropPoisonGeneratingFlags();
  for (const auto [index, operand] : enumerate(operands))
    copy->setOperand(index, operand);
  return builder.Insert(copy);
}

/// A run is too short for the processor to learn its stride. A gang that takes only a part of
/// each cache line also keeps too few misses in flight.
static void prefetchNextRun(const Loop &loop) {
  std::vector<LoadInst *> loads;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block)
      if (auto *load = dyn_cast<LoadInst>(&instruction);
          load && load->getType()->isVectorTy() && stepOf(load->getPointerOperand(), loop) >= Far &&
          load->getDataLayout().getTypeStoreSize(load->getType()) < CacheLine)
        loads.push_back(load);
  for (LoadInst *load : loads) {
    IRBuilder<> builder(load);
    if (Value *address = inNextRun(builder, load->getPointerOperand(), loop))
      builder.CreateIntrinsic(
          builder.getVoidTy(), Intrinsic::prefetch,
          {address, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
  }
}

void spaceOutPauses(Function &kernel) {
  std::vector<CallInst *> pauses = syncPointsOf(kernel);
  std::erase_if(pauses, [](const CallInst *point) { return !isPause(*point); });
  if (pauses.empty())
    return;
  const LoopInfo loops((DominatorTree(kernel)));
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (any_of(pauses,
               [&](CallInst *pause) { return loops.getLoopFor(pause->getParent()) == loop; }))
      prefetchNextRun(*loop);
  SmallPtrSet<const Loop *, 8> seen;
  for (CallInst *pause : pauses) {
    const Loop *loop = loops.getLoopFor(pause->getParent());
    if (!loop || !seen.insert(loop).second) {
      pause->eraseFromParent();
      continue;
    }
    BasicBlock *header = loop->getHeader();
    SmallSetVector<BasicBlock *, 2> latches, entries;
    for (BasicBlock *from : predecessors(header))
      (loop->contains(from) ? latches : entries).insert(from);
    BasicBlock *again = SplitBlockPredecessors(header, latches.getArrayRef(), ".again");
    BasicBlock *rest =
        BasicBlock::Create(kernel.getContext(), "pause", &kernel, again->getNextNode());
    pause->moveBefore(IRBuilder<>(rest).CreateBr(header)->getIterator());
    for (PHINode &phi : header->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(again), rest);
    entries.insert(rest);
    BasicBlock *run = SplitBlockPredecessors(header, entries.getArrayRef(), ".run");

    IRBuilder<> builder(header, header->begin());
    PHINode *left = builder.CreatePHI(builder.getInt32Ty(), 2);
    again->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(again);
    Value *fewer = builder.CreateSub(left, builder.getInt32(1));
    builder.CreateCondBr(builder.CreateIsNotNull(fewer), header, rest);
    left->addIncoming(builder.getInt32(Iterations), run);
    left->addIncoming(fewer, again);
  }
}

} // namespace dpcxx::cpu
