// What combines the lanes of a gang: sub-group functions, and atomic updates of one object.
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace dpcxx::cpu {

/// Each register of the result picks from a permutation of each register of the values. Null if
/// the processor has no such instruction, or if a gather would be less work.
static Value *permute(Gang &gang, Value *values, Value *sources) {
  constexpr unsigned MostRegisters = 4;
  IRBuilder<> &builder = gang.builder;
  const unsigned lanes = std::min(gang.unit.bits / 32, gang.width), count = gang.width / lanes;
  if (lanes < 8 || count > MostRegisters)
    return nullptr;
  const Intrinsic::ID instruction =
      lanes == 8 ? Intrinsic::x86_avx2_permd : Intrinsic::x86_avx512_permvar_si_512;
  const auto registerOf = [&](Value *whole, unsigned index) {
    return builder.CreateShuffleVector(whole, createSequentialMask(index * lanes, lanes, 0));
  };
  SmallVector<Value *, MostRegisters> results;
  for (const unsigned to : seq(count)) {
    Value *wanted = registerOf(sources, to), *result = nullptr;
    for (const unsigned from : seq(count)) {
      Value *picked = builder.CreateIntrinsic(instruction, {registerOf(values, from), wanted});
      Value *before = ConstantInt::getSigned(wanted->getType(), int(from * lanes) - 1);
      result = result ? builder.CreateSelect(builder.CreateICmpSGT(wanted, before), picked, result)
                      : picked;
    }
    results.push_back(result);
  }
  return count == 1 ? results[0] : concatenateVectors(builder, results);
}

static Gang::Forms exchange(Gang &gang, CallInst &call) {
  IRBuilder<> &builder = gang.builder;
  Value *values = gang.vectorOf(call.getArgOperand(0)), *source = call.getArgOperand(1);
  values = builder.CreateSelect(gang.mask, values, Constant::getNullValue(values->getType()));
  if (gang.shapeOf(&call).isUniform())
    return {builder.CreateExtractElement(values, gang.baseOf(source))};

  // Idle lanes take part in the gather, so even poison must become the number of a lane.
  Value *sources = builder.CreateAnd(gang.frozen(gang.vectorOf(source)), gang.width - 1);
  if (isa<ConstantDataVector, ConstantAggregateZero>(sources)) {
    SmallVector<int, 64> lanes;
    ShuffleVectorInst::getShuffleMask(cast<Constant>(sources), lanes);
    return {.vectors = {builder.CreateShuffleVector(values, lanes)}};
  }
  if (Value *permuted = permute(gang, values, sources))
    return {.vectors = {permuted}};
  const Align alignment(4);
  builder.CreateAlignedStore(values, gang.scratch(0), alignment);
  return {.vectors = {builder.CreateMaskedGather(
              values->getType(), builder.CreateGEP(call.getType(), gang.scratch(0), sources),
              alignment)}};
}

Gang::Forms widenSubGroupFunction(Gang &gang, CallInst &call) {
  // The lanes are in step already, but the compiler must keep accesses on their side.
  gang.builder.CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
  switch (primitiveCalledBy(call)) {
  case Primitive::Exchange:
    return exchange(gang, call);
  case Primitive::Votes:
    return {gang.builder.CreateZExt(gang.bitsOf(gang.masked(gang.vectorOf(call.getArgOperand(0)))),
                                    call.getType())};
  default:
    return {};
  }
}

static Intrinsic::ID reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return Intrinsic::vector_reduce_add;
  case AtomicRMWInst::And:
    return Intrinsic::vector_reduce_and;
  case AtomicRMWInst::Or:
    return Intrinsic::vector_reduce_or;
  case AtomicRMWInst::Xor:
    return Intrinsic::vector_reduce_xor;
  case AtomicRMWInst::Max:
    return Intrinsic::vector_reduce_smax;
  case AtomicRMWInst::Min:
    return Intrinsic::vector_reduce_smin;
  case AtomicRMWInst::UMax:
    return Intrinsic::vector_reduce_umax;
  case AtomicRMWInst::UMin:
    return Intrinsic::vector_reduce_umin;
  case AtomicRMWInst::FAdd:
    return Intrinsic::vector_reduce_fadd;
  default:
    return Intrinsic::not_intrinsic;
  }
}

bool canCombine(const AtomicRMWInst &update) {
  return !update.isVolatile() && !update.getType()->isVectorTy() &&
         reductionFor(update.getOperation()) != Intrinsic::not_intrinsic &&
         (update.use_empty() || update.getOperation() == AtomicRMWInst::Add);
}

/// Adds the lanes one after the other, so the sum is rounded as by their own updates.
static void addFloats(Gang &gang, AtomicRMWInst &update, Value *terms) {
  IRBuilder<> &builder = gang.builder;
  Value *address = gang.baseOf(update.getPointerOperand());
  Type *bits = builder.getIntNTy(update.getType()->getPrimitiveSizeInBits());
  LoadInst *first = builder.CreateAlignedLoad(bits, address, update.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  BasicBlock *done = gang.newBlock("added"), *attempt = gang.newBlock("add");
  builder.CreateBr(attempt);

  builder.SetInsertPoint(attempt);
  PHINode *seen = builder.CreatePHI(bits, 2);
  Value *sum = builder.CreateFAddReduce(builder.CreateBitCast(seen, update.getType()), terms);
  Value *outcome = builder.CreateAtomicCmpXchg(address, seen, builder.CreateBitCast(sum, bits),
                                               update.getAlign(), update.getOrdering(),
                                               AtomicOrdering::Monotonic, update.getSyncScopeID());
  seen->addIncoming(first, first->getParent());
  seen->addIncoming(builder.CreateExtractValue(outcome, 0), attempt);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, attempt);
  builder.SetInsertPoint(done);
}

// The outcome is that of the lanes' updates in a row, with no other thread's between them.
Leaves combineAtomic(Gang &gang, AtomicRMWInst &update) {
  IRBuilder<> &builder = gang.builder;
  const Intrinsic::ID reduction = reductionFor(update.getOperation());
  Value *identity = gang.splat(getReductionIdentity(reduction, update.getType(), {}));
  Value *terms = builder.CreateSelect(gang.mask, gang.vectorOf(update.getValOperand()), identity);
  if (update.isFloatingPointOperation()) {
    addFloats(gang, update, terms);
    return {};
  }
  const auto apply = [&](Value *total) {
    return builder.CreateAtomicRMW(update.getOperation(), gang.baseOf(update.getPointerOperand()),
                                   total, update.getAlign(), update.getOrdering(),
                                   update.getSyncScopeID());
  };
  if (update.use_empty()) {
    apply(builder.CreateUnaryIntrinsic(reduction, terms));
    return {};
  }
  Value *sums = terms;
  for (unsigned distance = 1; distance < gang.width; distance *= 2)
    sums = builder.CreateAdd(
        sums, builder.CreateShuffleVector(
                  identity, sums, createSequentialMask(gang.width - distance, gang.width, 0)));
  Value *old = gang.splat(apply(builder.CreateExtractElement(sums, gang.width - 1)));
  return {builder.CreateAdd(old, builder.CreateSub(sums, terms))};
}

} // namespace dpcxx::cpu
