#include "toolchains/targets/cpu/passes/uniformity.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {

// The algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
ControlFlow::ControlFlow(Function &function) {
  const auto exit = find_if(
      function, [](const BasicBlock &block) { return isa<ReturnInst>(block.getTerminator()); });
  if (exit == function.end())
    return;
  std::vector<BasicBlock *> order;
  DenseMap<const BasicBlock *, size_t> rank;
  for (BasicBlock *block : inverse_post_order(&*exit)) {
    rank[block] = order.size();
    order.push_back(block);
  }
  const auto commonJoin = [&](BasicBlock *a, BasicBlock *b) {
    while (a != b) {
      BasicBlock *&earlier = rank.lookup(a) < rank.lookup(b) ? a : b;
      earlier = joinOf(earlier);
    }
    return a;
  };
  joins[&*exit] = nullptr;
  for (bool changed = true; std::exchange(changed, false);)
    for (BasicBlock *block : drop_begin(reverse(order))) {
      BasicBlock *join = nullptr;
      for (BasicBlock *next : successors(block))
        if (joins.contains(next))
          join = join ? commonJoin(join, next) : next;
      changed |= std::exchange(joins[block], join) != join;
    }
}

bool ControlFlow::isFork(BasicBlock *block) const {
  return !all_equal(
      make_filter_range(successors(block), [&](BasicBlock *next) { return !isDeadEnd(next); }));
}

SetVector<BasicBlock *> ControlFlow::influenceOf(BasicBlock *fork) const {
  SetVector<BasicBlock *> blocks;
  const auto follow = [&, join = joinOf(fork)](BasicBlock *block) {
    for (BasicBlock *next : successors(block))
      if (next != join && !isDeadEnd(next))
        blocks.insert(next);
  };
  follow(fork);
  for (size_t i = 0; i < blocks.size(); ++i)
    follow(blocks[i]);
  return blocks;
}

static bool isVote(const Value &value) { return primitiveCalledBy(value) == Primitive::AnyItem; }

static bool differsByItself(const Instruction &instruction) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return !load->isSimple();
  return isa<AllocaInst>(instruction) || isIdentity(instruction) ||
         (instruction.mayReadOrWriteMemory() && !isVote(instruction));
}

/// Relaxed and volatile reads count too, since code for GPUs builds locks of them alone.
static bool mayAcquire(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return !update->use_empty() || isAcquireOrStronger(update->getOrdering());
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->mayReadFromMemory() && !isSyncPoint(*call) && !isa<MemIntrinsic>(call) &&
           !call->hasFnAttr(Attribute::NoSync);
  return !isa<StoreInst>(instruction) && (instruction.isAtomic() || instruction.isVolatile());
}

/// Leaves out those of the kernel's arguments, which never change.
static std::vector<LoadInst *> loadsAfterAcquire(Function &kernel) {
  SetVector<Instruction *> reached;
  for (Instruction &instruction : instructions(kernel))
    if (mayAcquire(instruction))
      reached.insert(&instruction);
  std::vector<LoadInst *> loads;
  for (size_t i = 0; i < reached.size(); ++i) {
    Instruction *instruction = reached[i];
    if (auto *load = dyn_cast<LoadInst>(instruction);
        load && !isa<Argument>(getUnderlyingObject(load->getPointerOperand())))
      loads.push_back(load);
    if (instruction->isTerminator())
      for (BasicBlock *next : successors(instruction))
        reached.insert(&next->front());
    else if (primitiveCalledBy(*instruction) != Primitive::WorkGroupBarrier)
      reached.insert(instruction->getNextNode());
  }
  return loads;
}

Uniformity::Uniformity(Function &function, const ControlFlow &flow) {
  for (const Instruction &instruction : instructions(function))
    uniform.insert(&instruction);
  SmallVector<Instruction *> pending;
  const auto diverge = [&](Instruction &instruction) {
    if (uniform.erase(&instruction))
      pending.push_back(&instruction);
  };
  const auto divergeBlock = [&](BasicBlock &block) {
    if (divergentBlocks.insert(&block).second)
      for_each(block, diverge);
  };
  const auto divergeFork = [&](BasicBlock *fork) {
    SetVector<BasicBlock *> paths = flow.influenceOf(fork);
    for_each(make_pointee_range(paths), divergeBlock);
    paths.insert(fork);
    for (PHINode &phi : flow.joinOf(fork)->phis()) {
      SmallPtrSet<Value *, 4> arrivals;
      for (Use &incoming : phi.incoming_values())
        if (paths.contains(phi.getIncomingBlock(incoming)))
          arrivals.insert(incoming);
      if (arrivals.size() > 1)
        diverge(phi);
    }
  };

  for (BasicBlock &block : function) {
    if (flow.isDeadEnd(&block))
      divergeBlock(block);
    for (Instruction &instruction : block)
      if (differsByItself(instruction))
        diverge(instruction);
  }
  for (LoadInst *load : loadsAfterAcquire(function))
    diverge(*load);
  while (!pending.empty()) {
    Instruction *instruction = pending.pop_back_val();
    for (User *user : instruction->users())
      if (!isVote(*user))
        diverge(*cast<Instruction>(user));
    if (instruction->isTerminator() && flow.isFork(instruction->getParent()))
      divergeFork(instruction->getParent());
  }
}

bool Uniformity::isUniform(const Value *value) const {
  const auto *instruction = dyn_cast<Instruction>(value);
  return !instruction || uniform.contains(instruction) ||
         (instruction->getParent()->isEntryBlock() && !isa<AllocaInst>(instruction));
}

} // namespace dpcxx::cpu
