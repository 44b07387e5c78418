#include "toolchains/targets/cpu/strip_mining/strips.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {

static bool isGather(const Instruction &instruction) {
  return match(&instruction, m_Intrinsic<Intrinsic::masked_gather>());
}

const Use *addressOf(const Instruction &access) {
  if (isa<LoadInst>(access) || isGather(access) ||
      match(&access, m_Intrinsic<Intrinsic::masked_load>()))
    return &access.getOperandUse(0);
  if (isa<StoreInst>(access) || match(&access, m_Intrinsic<Intrinsic::masked_store>()))
    return &access.getOperandUse(1);
  return nullptr;
}

Type *accessedTypeOf(const Instruction &access) {
  return access.getType()->isVoidTy() ? access.getOperand(0)->getType() : access.getType();
}

/// A constant expression can be neither taken apart nor extended for a table.
static bool hasExpression(const Value *value) {
  const auto *constant = dyn_cast<Constant>(value);
  return constant && constant->getType()->isVectorTy() &&
         (isa<ConstantExpr>(constant) || constant->containsConstantExpression());
}

bool Strips::isWide(const Value *value) const {
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  return vector && vector->getNumElements() == width;
}

bool Strips::isRepeated(const Value *value) const {
  if (!isa<Instruction>(value) || !isWide(value) ||
      any_of(cast<User>(value)->operand_values(), hasExpression))
    return false;
  if (const auto *address = dyn_cast<GetElementPtrInst>(value))
    return address->getNumIndices() == 1 && !isWide(address->getPointerOperand());
  return getSplatValue(value) ||
         (match(value, m_SpecificICmp(CmpInst::ICMP_SLT, m_Value(), m_Zero())) &&
          cast<User>(value)->getOperand(0)->getType()->isIntOrIntVectorTy(32));
}

void Strips::forEachSource(Value *value, function_ref<void(Instruction &)> visit) const {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !isWide(value) || getSplatValue(value))
    return;
  if (!isRepeated(value))
    return visit(*instruction);
  for (Value *operand : instruction->operands())
    forEachSource(operand, visit);
}

unsigned Strips::crossingOf(const Instruction &instruction) const {
  const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
  return shuffle ? shuffle->getMaskValue(0) & (width - chunkWidth) : 0;
}

const Strips::Strip *Strips::stripOf(const Instruction *instruction) const {
  const auto found = numbers.find(instruction);
  return found == numbers.end() ? nullptr : &all[found->second];
}

bool Strips::canJoin(const Instruction &instruction) const {
  if (isRepeated(&instruction) || instruction.isVolatile() || instruction.isAtomic() ||
      any_of(instruction.operands(), [&](const Value *from) {
        return hasExpression(from) || (from->getType()->isVectorTy() && !isWide(from));
      }))
    return false;
  if (addressOf(instruction)) {
    Type *type = accessedTypeOf(instruction);
    const uint64_t bits = instruction.getDataLayout().getTypeSizeInBits(type->getScalarType());
    return isWide(instruction.getType()->isVoidTy() ? instruction.getOperand(0) : &instruction) &&
           bits >= 8 && isPowerOf2_64(bits);
  }
  // The bits of a mask are put together from those of its chunks.
  if (isa<BitCastInst>(instruction))
    return isWide(instruction.getOperand(0)) &&
           (isWide(&instruction) || instruction.getType()->isIntegerTy(width));
  if (!isWide(&instruction))
    return false;
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return all_of(seq(width), [&](unsigned lane) {
      const unsigned chunk = (lane & -chunkWidth) ^ crossingOf(instruction);
      const unsigned within = shuffle->getMaskValue(lane % chunkWidth) & (chunkWidth - 1);
      return shuffle->getMaskValue(lane) == int(chunk + within);
    });
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID());
  return isa<UnaryOperator, BinaryOperator, CmpInst, SelectInst, CastInst, FreezeInst,
             GetElementPtrInst>(instruction) &&
         isSafeToSpeculativelyExecute(&instruction);
}

/// Gives each instruction of a block a time: odd for that of a strip, and even for what lies
/// between two. An instruction joins the latest strip if it can.
class Strips::Scheduler {
public:
  explicit Scheduler(Strips &strips) : strips(strips) {}

  void run(BasicBlock &block) {
    times.clear();
    accesses.clear();
    latest = 1;
    lastBetween = afterRead = afterWrite = 0;
    std::map<unsigned, Strip> byTime;
    for (Instruction &instruction :
         make_range(block.getFirstNonPHIIt(), block.back().getIterator())) {
      const unsigned time = strips.canJoin(instruction) ? join(instruction) : between(instruction);
      times[&instruction] = time;
      byTime[time].push_back(&instruction);
    }
    for (auto &[time, strip] : byTime) {
      for (Instruction *instruction : strip)
        instruction->moveBefore(block.back().getIterator());
      // A loop costs about as much as one instruction that is written for each chunk.
      if (time % 2 == 0 || (strip.size() == 1 && !isGather(*strip.front())))
        continue;
      for (const Instruction *member : strip)
        strips.numbers[member] = strips.all.size();
      strips.all.push_back(std::move(strip));
    }
  }

private:
  /// The first time at which the operands are ready, as chunks or else whole.
  unsigned readyAt(const Instruction &user, bool asChunks) const {
    unsigned ready = 0;
    for (const Value *operand : user.operands())
      if (strips.isRepeated(operand)) {
        const auto &repeated = *cast<Instruction>(operand);
        ready = std::max(ready, readyAt(repeated, asChunks));
      } else if (const auto found = times.find(operand); found != times.end()) {
        const bool needsWhole = !asChunks || !strips.isWide(operand);
        ready = std::max(ready, needsWhole ? unsigned(alignTo(found->second, 2)) : found->second);
      }
    return ready;
  }

  unsigned join(Instruction &instruction) {
    unsigned time = readyAt(instruction, strips.crossingOf(instruction) == 0) | 1;
    if (!addressOf(instruction)) {
      // Several shuffles in a row then share one cut.
      const bool isNeededWhole = all_of(instruction.users(), [&](const User *user) {
        return isa<ShuffleVectorInst>(user) && (strips.crossingOf(*cast<Instruction>(user)) != 0 ||
                                                !strips.canJoin(*cast<Instruction>(user)));
      });
      return reach(std::max(time, isNeededWhole && latest > 1 ? latest - 2 : latest));
    }
    // Each access is compared with all of its strip.
    constexpr size_t Most = 64;
    reach(std::max(time, lastBetween | 1));
    if (accesses.size() == Most ||
        any_of(accesses, [&](const Instruction *other) { return conflict(instruction, *other); }))
      reach(latest + 2);
    accesses.push_back(&instruction);
    (instruction.mayWriteToMemory() ? afterWrite : afterRead) = latest + 1;
    return latest;
  }

  unsigned between(const Instruction &instruction) {
    // Its users make their own.
    if (strips.isRepeated(&instruction))
      return lastBetween;
    unsigned time = std::max({readyAt(instruction, false), lastBetween, latest - 1});
    if (instruction.mayHaveSideEffects())
      time = std::max({time, afterRead, afterWrite, isSyncPoint(instruction) ? latest + 1 : 0});
    else if (instruction.mayReadFromMemory())
      time = std::max(time, afterWrite);
    reach(time + 1);
    return lastBetween = time;
  }

  unsigned reach(unsigned time) {
    if (time > latest) {
      latest = time;
      accesses.clear();
    }
    return time;
  }

  /// Whether it could show that all chunks of one no longer come before those of the other.
  bool conflict(const Instruction &a, const Instruction &b) {
    if (!a.mayWriteToMemory() && !b.mayWriteToMemory())
      return false;
    const Value *first = addressOf(a)->get(), *second = addressOf(b)->get();
    if (first == second)
      return accessedTypeOf(a) != accessedTypeOf(b);
    return !areApart(a, b) && enclosedVariableAt(first) == enclosedVariableAt(second);
  }

  /// Two vectors at constant distances from one pointer that have no byte in common.
  static bool areApart(const Instruction &a, const Instruction &b) {
    const DataLayout &layout = a.getDataLayout();
    const auto bytesOf = [&](const Instruction &access) {
      const Value *address = addressOf(access)->get();
      int64_t begin = 0;
      const Value *base = address->getType()->isPointerTy()
                              ? GetPointerBaseWithConstantOffset(address, begin, layout)
                              : nullptr;
      return std::tuple(base, begin, int64_t(layout.getTypeStoreSize(accessedTypeOf(access))));
    };
    const auto [base, begin, size] = bytesOf(a);
    const auto [otherBase, otherBegin, otherSize] = bytesOf(b);
    return base && base == otherBase && isInt<32>(begin) && isInt<32>(otherBegin) &&
           (begin + size <= otherBegin || otherBegin + otherSize <= begin);
  }

  static bool isOnlyAccessed(const Value &pointer) {
    return all_of(pointer.uses(), [](const Use &use) {
      const auto &user = *cast<Instruction>(use.getUser());
      return isa<GetElementPtrInst>(user) ? isOnlyAccessed(user) : addressOf(user) == &use;
    });
  }

  /// Null unless the address is that of a variable to which no other kind of pointer leads.
  const Value *enclosedVariableAt(const Value *address) {
    while (const auto *step = dyn_cast<GetElementPtrInst>(address))
      address = step->getPointerOperand();
    if (!isa<AllocaInst>(address))
      return nullptr;
    const auto [known, isNew] = isEnclosed.try_emplace(address);
    if (isNew)
      known->second = isOnlyAccessed(*address);
    return known->second ? address : nullptr;
  }

  Strips &strips;
  DenseMap<const Value *, bool> isEnclosed;
  DenseMap<const Value *, unsigned> times;
  /// The time of the latest strip, and its accesses.
  unsigned latest = 1;
  SmallVector<const Instruction *> accesses;
  unsigned lastBetween = 0, afterRead = 0, afterWrite = 0;
};

/// A gather or a loop over the lanes would take far longer than the loads and stores of slots.
bool Strips::isWorthKeeping(const Loop &loop) const {
  constexpr unsigned Small = 48;
  unsigned size = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      if (isGather(instruction) || isBarrier(instruction))
        return false;
      size += isWide(&instruction) && !isRepeated(&instruction);
    }
  return size <= Small;
}

Strips::Strips(Function &function, unsigned width, unsigned chunkWidth)
    : width(width), chunkWidth(chunkWidth) {
  assert(isPowerOf2_32(width) && isPowerOf2_32(chunkWidth) && chunkWidth < width);
  const DominatorTree dominators(function);
  loops.analyze(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && isWorthKeeping(*loop)) {
      // Its results are then stored once, after it.
      formLCSSA(*loop, dominators, &loops, nullptr);
      for (const BasicBlock *block : loop->blocks())
        kept[block] = loop;
    }
  Scheduler scheduler(*this);
  for (BasicBlock &block : function)
    if (!kept.contains(&block))
      scheduler.run(block);
}

} // namespace dpcxx::cpu
