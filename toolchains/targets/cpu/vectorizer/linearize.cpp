// Writes the gang's control flow, as `Divergence` has planned it.
//
// Each node has a mask, and each phi its forms. Both are variables at first, which the edges into
// the node assign: where lanes may wait there already, only for the lanes that take the edge. A
// node's parent clears them. LLVM then turns the variables into phis.
//
// Other values need no repair. The gang enters a subtree of the order only through its root, and
// skips either all of it or none, so each definition still dominates its uses.
#include "toolchains/targets/cpu/vectorizer/linearize.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/vectorizer/calls.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

class Linearizer {
public:
  Linearizer(BasicBlock &entry, const Divergence &divergence, const VectorUnit &unit)
      : order(divergence.order), divergence(divergence), gang(entry, divergence, unit),
        builder(gang.builder), nodes(order.size()) {
    for (const unsigned position : seq(order.size())) {
      const BasicBlock *block = order[position].block;
      nodes[position].start =
          BasicBlock::Create(entry.getContext(), block ? block->getName() : "", entry.getParent());
      if (hasOwnMask(position))
        nodes[position].maskVariable = newVariable(gang.vectorType(builder.getInt1Ty()));
      if (block)
        for (const PHINode &phi : block->phis())
          declare(phi);
    }
  }

  BasicBlock *start() const { return nodes[0].start; }

  /// Returns the variables.
  std::vector<AllocaInst *> run(function_ref<void(Gang &)> begin) {
    builder.SetInsertPoint(start());
    begin(gang);
    for (const unsigned position : seq(order.size() - 1)) {
      enter(position);
      if (order[position].block)
        emitBlock(position);
      else
        repeat(position);
    }
    builder.SetInsertPoint(nodes.back().start);
    if (Type *type = builder.getCurrentFunctionReturnType(); type->isVoidTy())
      builder.CreateRetVoid();
    else
      builder.CreateRet(PoisonValue::get(type));
    return std::move(variables);
  }

private:
  struct Node {
    BasicBlock *start = nullptr;
    /// Null if the lanes are those of the parent.
    AllocaInst *maskVariable = nullptr;
    Value *mask = nullptr;
  };
  /// Those of `Gang::Forms` that a phi has.
  struct PhiVariables {
    AllocaInst *base = nullptr, *condition = nullptr;
    /// Whether any lane has brought a value, if they may bring several and it is affine.
    AllocaInst *isTaken = nullptr;
    SmallVector<AllocaInst *, 2> vectors;
  };

  bool hasOwnMask(unsigned position) const {
    const BlockOrder::Node &node = order[position];
    return node.loop ? divergence.isDivergent(node.loop)
                     : position != 0 && node.block && !node.rejoins;
  }

  AllocaInst *newVariable(Type *type) { return variables.emplace_back(gang.newVariable(type)); }
  Value *read(AllocaInst *variable) {
    return variable ? builder.CreateLoad(variable->getAllocatedType(), variable) : nullptr;
  }

  void declare(const PHINode &phi) {
    const Shape shape = gang.shapeOf(&phi);
    PhiVariables &own = phis[&phi];
    if (shape.isAffine())
      own.base = newVariable(phi.getType());
    if (shape.kind == Shape::Likely)
      own.condition = newVariable(builder.getInt1Ty());
    if (shape.isAffine() && divergence.isMixed(order.positionOf(phi.getParent())))
      own.isTaken = newVariable(builder.getInt1Ty());
    if (shape.kind != Shape::Exact)
      for (Type *leaf : leafTypesOf(phi.getType()))
        own.vectors.push_back(newVariable(gang.vectorType(leaf)));
  }

  /// Finds the node's mask, and skips the node if that is empty.
  void enter(unsigned position) {
    Node &node = nodes[position];
    builder.SetInsertPoint(node.start);
    builder.SetCurrentDebugLocation({});
    gang.forgetVectors();
    if (position != 0)
      gang.mask = node.maskVariable ? read(node.maskVariable) : nodes[order[position].parent].mask;
    node.mask = gang.mask;
    if (!divergence.needsGuard(position))
      return;
    BasicBlock *body = gang.newBlock("active");
    builder.CreateCondBr(builder.CreateIsNotNull(gang.bitsOf(node.mask)), body,
                         nodes[divergence.waitingAt(position).front()].start);
    builder.SetInsertPoint(body);
  }

  void repeat(unsigned position) {
    const Node &header = nodes[order[position].parent];
    if (header.maskVariable)
      builder.CreateStore(gang.mask, header.maskVariable);
    builder.CreateBr(header.start);
  }

  void emitBlock(unsigned position) {
    BasicBlock &block = *order[position].block;
    for (const PHINode &phi : block.phis()) {
      const PhiVariables &own = phis.at(&phi);
      Gang::Forms forms = {read(own.base), read(own.condition)};
      for (AllocaInst *vector : own.vectors)
        forms.vectors.push_back(read(vector));
      gang.define(phi, std::move(forms));
    }
    widenBlock(gang, block);
    builder.SetCurrentDebugLocation(block.getTerminator()->getDebugLoc());
    if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
      passResult(gang, *exit);
    for (const unsigned child : order[position].children)
      clear(child);

    const ArrayRef<unsigned> targets = order[position].targets;
    if (targets.empty())
      builder.CreateUnreachable();
    else if (targets.size() == 1)
      leave(position, targets.front());
    else if (divergence.isDivergent(*block.getTerminator()))
      diverge(position);
    else
      branch(position);
  }

  void clear(unsigned position) {
    if (AllocaInst *mask = nodes[position].maskVariable)
      builder.CreateStore(Constant::getNullValue(mask->getAllocatedType()), mask);
    if (!order[position].block)
      return;
    for (const PHINode &phi : order[position].block->phis()) {
      const PhiVariables &own = phis.at(&phi);
      SmallVector<AllocaInst *> all = {own.base, own.condition};
      all.append(own.vectors);
      for (AllocaInst *variable : all)
        if (variable)
          builder.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
      if (own.isTaken)
        for (AllocaInst *flag : {own.isTaken, own.condition})
          builder.CreateStore(builder.getFalse(), flag);
    }
  }

  void sendBase(const PhiVariables &own, Value *value, Value *mask) {
    Value *base = gang.baseOf(value), *condition = gang.conditionOf(value);
    if (own.isTaken) {
      // The phi is affine only if a single edge has lanes.
      Value *hasLanes = builder.CreateIsNotNull(gang.bitsOf(mask)), *isTaken = read(own.isTaken);
      condition = builder.CreateLogicalAnd(builder.CreateNot(isTaken), condition);
      condition = builder.CreateSelect(hasLanes, condition, read(own.condition));
      base = builder.CreateSelect(hasLanes, base, read(own.base));
      builder.CreateStore(builder.CreateOr(isTaken, hasLanes), own.isTaken);
    }
    builder.CreateStore(base, own.base);
    if (own.condition)
      builder.CreateStore(condition, own.condition);
  }

  /// Hands the lanes of `mask` to the target, with the values of its phis.
  void send(unsigned from, unsigned target, Value *mask) {
    const bool othersWait = binary_search(divergence.waitingAt(from), target);
    if (AllocaInst *variable = nodes[target].maskVariable)
      builder.CreateStore(othersWait ? builder.CreateOr(read(variable), mask) : mask, variable);
    const BlockOrder::Node &node = order[target];
    const BasicBlock *block = node.loop ? node.loop->getHeader() : node.block;
    if (!block)
      return;
    // A loop has one latch, so no lane brings other values to its header.
    const bool blends = othersWait && !node.loop;
    for (const PHINode &phi : block->phis()) {
      Value *value = phi.getIncomingValueForBlock(order[from].block);
      const PhiVariables &own = phis.at(&phi);
      assert(!blends || !own.base || own.isTaken);
      // Lanes that bring no value may as well get that of the others.
      if (own.base && !(own.isTaken && isa<UndefValue>(value)))
        sendBase(own, value, mask);
      if (own.vectors.empty())
        continue;
      for (auto [variable, vector] : zip_equal(own.vectors, gang.vectorsOf(value)))
        builder.CreateStore(blends ? builder.CreateSelect(mask, vector, read(variable)) : vector,
                            variable);
    }
  }

  void jumpToEarliest(unsigned from, unsigned target) {
    const ArrayRef<unsigned> waiting = divergence.waitingAt(from);
    builder.CreateBr(nodes[waiting.empty() ? target : std::min(target, waiting.front())].start);
  }

  void leave(unsigned from, unsigned target) {
    send(from, target, gang.mask);
    jumpToEarliest(from, target);
  }

  void branch(unsigned position) {
    const BasicBlock *block = order[position].block;
    Instruction *copy = block->getTerminator()->clone();
    copy->setMetadata(LLVMContext::MD_loop, nullptr);
    copy->setOperand(0, gang.baseOf(copy->getOperand(0)));
    builder.Insert(copy);
    DenseMap<unsigned, BasicBlock *> edges;
    for (const unsigned target : order[position].targets) {
      builder.SetInsertPoint(edges[target] = gang.newBlock("edge"));
      gang.forgetVectors();
      leave(position, target);
    }
    for (const unsigned i : seq(copy->getNumSuccessors()))
      copy->setSuccessor(i, edges.at(order.targetOf(block, copy->getSuccessor(i))));
  }

  void diverge(unsigned position) {
    const BasicBlock *block = order[position].block;
    const Instruction *terminator = block->getTerminator();
    Value *condition = gang.vectorOf(terminator->getOperand(0)), *taken = nullptr;
    DenseMap<unsigned, Value *> lanes;
    const auto either = [&](Value *&to, Value *more) {
      to = to ? builder.CreateOr(to, more) : more;
    };
    const auto add = [&](const BasicBlock *to, Value *more) {
      either(lanes[order.targetOf(block, to)], more);
    };
    if (const auto *choice = dyn_cast<SwitchInst>(terminator)) {
      for (const auto &option : choice->cases()) {
        Value *matches = builder.CreateICmpEQ(
            condition, ConstantInt::get(condition->getType(), option.getCaseValue()->getValue()));
        add(option.getCaseSuccessor(), matches);
        either(taken, matches);
      }
      add(choice->getDefaultDest(), builder.CreateNot(taken));
    } else {
      add(terminator->getSuccessor(0), condition);
      add(terminator->getSuccessor(1), builder.CreateNot(condition));
    }
    for (const unsigned target : order[position].targets)
      send(position, target, gang.masked(lanes.at(target)));
    jumpToEarliest(position, order[position].targets.front());
  }

  const BlockOrder &order;
  const Divergence &divergence;
  Gang gang;
  IRBuilder<> &builder;
  std::vector<Node> nodes;
  DenseMap<const PHINode *, PhiVariables> phis;
  std::vector<AllocaInst *> variables;
};

/// Most gangs start with all their lanes. A copy for them needs no mask until they diverge, which
/// is worth its build time in a small kernel that accesses memory before then. A division takes far
/// longer than the tests that the copy saves, and has much code.
bool deservesCopyForFullGangs(const Divergence &divergence, const VectorUnit &unit) {
  constexpr unsigned Small = 250;
  const BlockOrder &order = divergence.order;
  if (order[0].block->getParent()->getInstructionCount() * divergence.width >
      Small * unit.bits / 16)
    return false;
  std::vector<bool> keepsAll(order.size());
  int balance = 0;
  for (const unsigned position : seq(order.size())) {
    const BlockOrder::Node &node = order[position];
    if (!node.block)
      continue;
    keepsAll[position] =
        position == 0 ||
        (keepsAll[node.parent] && (node.rejoins || divergence.waitingAt(position).empty()) &&
         !divergence.isDivergent(node.loop));
    for (const Instruction &access : *node.block)
      if (isa<AllocaInst>(access) ||
          (access.isIntDivRem() && !isa<Constant>(access.getOperand(1)) &&
           !divergence.shapeOf(&access).isUniform()))
        return false;
      else if (isa<LoadInst, StoreInst>(access) &&
               is_contained({Widening::Contiguous, Widening::Strided},
                            wideningOf(access, divergence, unit)))
        balance += keepsAll[position] ? 1 : -1;
  }
  return balance > 0;
}

/// This visits only the blocks in which the variable lives. `PromoteMemToReg` would walk all that
/// they dominate, which takes quadratic time in a long row of branches.
void promote(AllocaInst &variable) {
  SmallVector<Instruction *> accesses;
  for (User *user : variable.users())
    accesses.push_back(cast<Instruction>(user));
  SSAUpdater updater;
  LoadAndStorePromoter(accesses, updater).run(accesses);
  variable.eraseFromParent();
}

} // namespace

void linearize(Function &function, const Divergence &divergence, const VectorUnit &unit) {
  const bool hasTwoCopies = isKernel(function) && deservesCopyForFullGangs(divergence, unit);
  LLVMContext &context = function.getContext();
  BasicBlock *entry = BasicBlock::Create(context, "gang", &function, &function.front());
  IRBuilder<> builder(entry);
  std::vector<AllocaInst *> variables;
  const auto write = [&](function_ref<void(Gang &)> begin) {
    Linearizer linearizer(*entry, divergence, unit);
    append_range(variables, linearizer.run(begin));
    return linearizer.start();
  };
  if (isKernel(function)) {
    Value *count =
        builder.CreateTrunc(callPrimitive(builder, Primitive::ItemsLeft), builder.getInt32Ty());
    Value *isFull = builder.CreateICmpUGE(count, builder.getInt32(divergence.width));
    const auto writeFor = [&](Value *knownFull) {
      return write([&](Gang &gang) { gang.start(count, knownFull); });
    };
    if (hasTwoCopies) {
      BasicBlock *full = writeFor(builder.getTrue()), *partial = writeFor(builder.getFalse());
      builder.CreateCondBr(isFull, full, partial, MDBuilder(context).createBranchWeights(10, 1));
    } else {
      builder.CreateBr(writeFor(isFull));
    }
  } else {
    builder.CreateBr(write([&](Gang &gang) { receiveArguments(gang, function); }));
  }
  EliminateUnreachableBlocks(function);
  for (AllocaInst *variable : variables)
    promote(*variable);
}

} // namespace dpcxx::cpu
