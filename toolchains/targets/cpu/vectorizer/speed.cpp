// Costs count simple scalar instructions, of which a processor runs three or four in a cycle.
#include "toolchains/targets/cpu/vectorizer/speed.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/calls.hpp"
#include "toolchains/targets/cpu/vectorizer/vector_math.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace dpcxx::cpu {

static bool isSlowArithmetic(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         instruction.getOpcode() == Instruction::FRem ||
         (call && call->getIntrinsicID() == Intrinsic::sqrt) ||
         (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)));
}

static constexpr unsigned SlowArithmetic = 12, Math = 50;

unsigned slowWorkOf(const Function &kernel) {
  unsigned work = 0;
  for (const Instruction &instruction : instructions(kernel))
    work += isSlowArithmetic(instruction) ? SlowArithmetic : isMath(instruction) ? Math : 0;
  return work;
}

static double scalarCostOf(const Instruction &instruction, const Divergence &divergence) {
  if (isa<PHINode, GetElementPtrInst, TruncInst, ZExtInst, SExtInst, FreezeInst, AllocaInst,
          LifetimeIntrinsic, AssumeInst>(instruction) ||
      isIdentity(instruction))
    return 0;
  // A branch that work-items disagree on is often mispredicted.
  if (instruction.isTerminator())
    return divergence.isDivergent(instruction) ? 3 : 0.5;
  // Only every few iterations really pause.
  if (isPause(instruction))
    return 1;
  if (isSlowArithmetic(instruction))
    return SlowArithmetic;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? 3 : 40;
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->mayReadOrWriteMemory() ? 20 : isa<IntrinsicInst>(call) ? 1.5 : 50;
  return instruction.getType()->isFloatingPointTy() && !isa<LoadInst>(instruction) ? 1.5 : 1;
}

Costs estimateCosts(const Divergence &divergence, const VectorUnit &unit,
                    function_ref<Costs(const Function &)> ofVectorVersion) {
  constexpr double Iterations = 8, IdleLanes = 1.3, Call = 10;
  const double width = divergence.width;
  Costs total;
  for (const unsigned position : seq(divergence.order.size())) {
    const BasicBlock *block = divergence.order[position].block;
    if (!block || isa<UnreachableInst>(block->back()))
      continue;
    double scalar = 0, vector = divergence.needsGuard(position) ? 6 : 0;
    for (const Instruction &instruction : *block) {
      double one = scalarCostOf(instruction, divergence);
      Type *type = isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType()
                                                        : instruction.getType();
      const double bits = type->isPointerTy() ? 64 : std::max(type->getScalarSizeInBits(), 32U);
      const double registers = std::ceil(bits * width / unit.bits);
      switch (instruction.isTerminator() || isa<PHINode>(instruction)
                  ? Widening::Scalar
                  : wideningOf(instruction, divergence, unit)) {
      case Widening::Dropped:
        break;
      case Widening::Scalar:
        vector += one;
        break;
      case Widening::VectorMath:
        one = Math;
        vector += Math * registers;
        break;
      case Widening::Strided:
        vector += 5 * registers;
        break;
      case Widening::Gather:
        vector += 4 * width;
        break;
      case Widening::Scatter:
        vector += 8 * width;
        break;
      case Widening::CombinedAtomic:
        vector += one + 2 * width;
        break;
      case Widening::LaneByLane:
        vector += 20 + (one + 7) * width;
        break;
      case Widening::Call: {
        const Costs callee = ofVectorVersion(*vectorVersionOf(instruction));
        one = Call + callee.oneByOne / width;
        vector += Call + 2 * registers * instruction.getNumOperands() + callee.asGang;
        break;
      }
      default:
        vector += std::max(one, 1.0) * registers;
      }
      scalar += one * width;
    }
    for (const Loop *loop = divergence.order.loops.getLoopFor(block); loop;
         loop = loop->getParentLoop()) {
      scalar *= Iterations;
      vector *= Iterations * (divergence.isDivergent(loop) ? IdleLanes : 1);
    }
    total.oneByOne += scalar;
    total.asGang += vector;
  }
  return total;
}

} // namespace dpcxx::cpu
