#include "toolchains/targets/cpu/passes/spin_loops.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {
namespace {

/// The address of an atomic or volatile read whose result is used, or null.
const Value *addressWatchedBy(const Instruction &instruction) {
  if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) || instruction.use_empty() ||
      (!instruction.isAtomic() && !instruction.isVolatile()))
    return nullptr;
  const Value *address = instruction.getOperand(0);
  return isa<AllocaInst>(getUnderlyingObject(address)) ? nullptr : address;
}

/// The functions through which a caller may learn what such a read gives.
class WatchingFunctions {
public:
  WatchingFunctions() = default;
  explicit WatchingFunctions(Module &module) {
    CallGraph graph(module);
    for (CallGraphNode *node : post_order(&graph))
      if (Function *function = node->getFunction())
        for (const Instruction &instruction : instructions(*function)) {
          if (addressWatchedBy(instruction) || includeCalleeOf(instruction))
            watching.insert(function);
          if (isa<AtomicCmpXchgInst>(instruction) || comparing.contains(calleeOf(instruction)))
            comparing.insert(function);
        }
  }

  bool includeCalleeOf(const Instruction &call) const {
    // A compare-and-exchange also answers through a reference.
    return watching.contains(calleeOf(call)) &&
           (!call.use_empty() || call.getType()->isVoidTy() || comparing.contains(calleeOf(call)));
  }

private:
  static const Function *calleeOf(const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call ? call->getCalledFunction() : nullptr;
  }

  DenseSet<const Function *> watching, comparing;
};

/// The loop ends when a counter reaches its bound, if not before.
bool endsByItself(const Loop &loop) {
  const ICmpInst *test = loop.getLatchCmpInst();
  return test && any_of(loop.getHeader()->phis(), [&](const PHINode &counter) {
           Value *next = counter.getIncomingValueForBlock(loop.getLoopLatch()), *step = nullptr;
           return match(next, m_BinOp(m_Specific(&counter), m_Value(step))) &&
                  loop.isLoopInvariant(step) && all_of(test->operands(), [&](const Value *side) {
                    return side == next || side == &counter || loop.isLoopInvariant(side);
                  });
         });
}

/// Whether the value comes from an earlier iteration, or from a read that other work-items change.
bool changesIn(const Loop &loop, const Value *value) {
  SetVector<const Value *> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto *source = dyn_cast<Instruction>(sources[i]);
    if (!source || !loop.contains(source))
      continue;
    if (addressWatchedBy(*source) ||
        (isa<PHINode>(source) && source->getParent() == loop.getHeader()))
      return true;
    sources.insert_range(source->operand_values());
  }
  return false;
}

bool isReadOnly(const Instruction &access) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&access))
    return match(update->getValOperand(), m_Zero()) &&
           is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, update->getOperation());
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  return !exchange || exchange->getCompareOperand() == exchange->getNewValOperand();
}

bool mayTakeLock(const AtomicRMWInst &update) {
  return is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Or, AtomicRMWInst::And},
                      update.getOperation());
}

class SpinLoops {
public:
  SpinLoops(Function &function, const WatchingFunctions &functions)
      : functions(functions), dominators(function), loops(dominators) {}

  std::vector<const Loop *> atLeast(Spin least) const {
    std::vector<const Loop *> found;
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (classify(*loop) >= least)
        found.push_back(loop);
    return found;
  }

  Spin most() const {
    Spin spin = Spin::Never;
    for (const Loop *loop : loops.getLoopsInPreorder())
      spin = std::max(spin, classify(*loop));
    return spin;
  }

  bool leadsTo(const Loop &loop, const Instruction &instruction) const {
    return isPotentiallyReachable(loop.getHeader(), instruction.getParent(), nullptr, &dominators,
                                  &loops);
  }

private:
  /// Each iteration tries again with the value that it has just seen, which succeeds unless another
  /// thread has advanced.
  bool isRetry(const AtomicCmpXchgInst &exchange) const {
    const Loop &loop = *loops.getLoopFor(exchange.getParent());
    SmallVector<BasicBlock *> latches;
    loop.getLoopLatches(latches);
    return changesIn(loop, exchange.getCompareOperand()) && all_of(latches, [&](BasicBlock *latch) {
             return dominators.dominates(exchange.getParent(), latch);
           });
  }

  Spin classify(const Loop &loop) const {
    Spin spin = Spin::Never;
    SmallPtrSet<const Value *, 4> polled, changed;
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &instruction : *block) {
        if (primitiveCalledBy(instruction) == Primitive::WorkGroupBarrier ||
            (isYield(instruction) && loops.getLoopFor(block) == &loop))
          return Spin::Never;
        if (functions.includeCalleeOf(instruction))
          spin = Spin::ForValue;
        const Value *address = addressWatchedBy(instruction);
        if (!address)
          continue;
        if (isReadOnly(instruction)) {
          polled.insert(address);
          continue;
        }
        const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
        const bool locks =
            exchange ? !isRetry(*exchange) : mayTakeLock(cast<AtomicRMWInst>(instruction));
        if (locks && !changesIn(loop, address))
          spin = std::max(spin, Spin::ForLock);
        spin = std::max(spin, exchange && !locks ? Spin::Retry : Spin::Unlikely);
        if (exchange || locks)
          changed.insert(address);
      }
    if (!set_is_subset(polled, changed))
      spin = Spin::ForValue;
    return endsByItself(loop) ? Spin::Never : spin;
  }

  const WatchingFunctions &functions;
  DominatorTree dominators;
  LoopInfo loops;
};

bool needsYields(Function &function, const SpinLoops &loops) {
  const std::vector<const Loop *> locks = loops.atLeast(Spin::ForLock);
  // What happens while another function's lock is held is not known here.
  if (!loops.atLeast(Spin::ForValue).empty() || (!isKernel(function) && !locks.empty()))
    return true;
  return any_of(syncPointsOf(function), [&](const CallInst *point) {
    return isYield(*point) || (isSubGroupSync(*point) && any_of(locks, [&](const Loop *lock) {
                                 return loops.leadsTo(*lock, *point);
                               }));
  });
}

void addYields(Function &function, const WatchingFunctions &functions) {
  const SpinLoops loops(function, functions);
  if (!needsYields(function, loops))
    return;
  // Whoever yields may hold something that any of the other loops waits for.
  std::vector<std::pair<BasicBlock *, SmallVector<BasicBlock *>>> backEdges;
  for (const Loop *loop : loops.atLeast(Spin::Retry))
    loop->getLoopLatches(
        backEdges.emplace_back(loop->getHeader(), SmallVector<BasicBlock *>()).second);
  for (const auto &[header, latches] : backEdges) {
    IRBuilder<> builder(SplitBlockPredecessors(header, latches, ".spin")->getTerminator());
    callPrimitive(builder, Primitive::Yield);
  }
}

} // namespace

static constexpr StringLiteral SpinAttribute = "dpcxx-spin";

Error findSpinLoops(Module &module) {
  const WatchingFunctions functions(module);
  for (Function &function : module)
    if (!function.isDeclaration() && !isKernel(function))
      addYields(function, functions);
  if (Error error = inlineIntoKernels(
          module, [](const Function &callee) { return primitiveOf(callee) == Primitive::Yield; }))
    return error;
  for (Function *kernel : kernelsOf(module)) {
    const Spin spin = any_of(instructions(*kernel), isYield) ? Spin::ForValue
                                                             : SpinLoops(*kernel, functions).most();
    kernel->addFnAttr(SpinAttribute, std::to_string(to_underlying(spin)));
  }
  return Error::success();
}

Spin spinOf(const Function &kernel) {
  return Spin(kernel.getFnAttributeAsParsedInteger(SpinAttribute));
}

void yieldInSpinLoops(Module &module) {
  std::optional<WatchingFunctions> functions;
  for (Function *kernel : kernelsOf(module))
    if (spinOf(*kernel) >= Spin::ForLock)
      addYields(*kernel, functions ? *functions : functions.emplace(module));
}

} // namespace dpcxx::cpu
