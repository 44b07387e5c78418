#include "toolchains/targets/cpu/passes/spin_loops.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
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
#include <llvm/IR/MDBuilder.h>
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
  explicit WatchingFunctions(Module &module) {
    CallGraph graph(module);
    for (CallGraphNode *node : post_order(&graph))
      if (Function *function = node->getFunction()) {
        if (any_of(instructions(*function), [&](const Instruction &instruction) {
              return addressWatchedBy(instruction) || includeCalleeOf(instruction);
            }))
          watching.insert(function);
        if (watching.contains(function) &&
            any_of(instructions(*function), [&](const Instruction &instruction) {
              return isa<AtomicCmpXchgInst>(instruction) || storesForCaller(instruction) ||
                     answering.contains(calleeOf(instruction));
            }))
          answering.insert(function);
      }
  }

  bool includeCalleeOf(const Instruction &call) const {
    return watching.contains(calleeOf(call)) &&
           (!call.use_empty() || call.getType()->isVoidTy() || answering.contains(calleeOf(call)));
  }

private:
  static const Function *calleeOf(const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call ? call->getCalledFunction() : nullptr;
  }

  static bool storesForCaller(const Instruction &instruction) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    return store && !store->isAtomic() &&
           !isa<AllocaInst, GlobalVariable>(getUnderlyingObject(store->getPointerOperand()));
  }

  /// Of those, the second may answer through a reference, as a compare-and-exchange does.
  DenseSet<const Function *> watching, answering;
};

/// The loop ends when a counter reaches its bound, if not before.
bool endsByItself(const Loop &loop) {
  const ICmpInst *test = loop.getLatchCmpInst();
  if (!test || !loop.isLoopExiting(loop.getLoopLatch()) ||
      loop.isLoopInvariant(test->getOperand(0)) == loop.isLoopInvariant(test->getOperand(1)))
    return false;
  return any_of(loop.getHeader()->phis(), [&](const PHINode &counter) {
    Value *next = counter.getIncomingValueForBlock(loop.getLoopLatch()), *step = nullptr;
    return match(next, m_c_BinOp(m_Specific(&counter), m_Value(step))) &&
           !match(next, m_BitwiseLogic(m_Value(), m_Value())) && loop.isLoopInvariant(step) &&
           (is_contained(test->operands(), next) || is_contained(test->operands(), &counter));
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
    return match(update->getValOperand(), m_CombineOr(m_Zero(), m_AnyZeroFP())) &&
           is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or, AtomicRMWInst::FAdd},
                        update->getOperation());
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  return !exchange || exchange->getCompareOperand() == exchange->getNewValOperand();
}

bool mayTakeLock(const AtomicRMWInst &update) {
  return is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Or, AtomicRMWInst::And},
                      update.getOperation());
}

/// The update moves its object on in each iteration, and nothing in the loop takes that back.
bool drawsTicket(const Loop &loop, const AtomicRMWInst &update) {
  const auto undoes = [&](const User *user) {
    const auto *other = dyn_cast<Instruction>(user);
    return other && other != &update && loop.contains(other) && other->mayWriteToMemory();
  };
  const Value *address = update.getPointerOperand();
  return is_contained(
             {AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
             update.getOperation()) &&
         address->hasUseList() && none_of(address->users(), undoes);
}

const Value *stripCopies(const Value *value) {
  while (isa<BitCastInst, PtrToIntInst, IntToPtrInst, FreezeInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  return value;
}

/// From its second iteration on, the exchange expects exactly what was last seen in its object.
bool expectsWhatItSaw(const AtomicCmpXchgInst &exchange, const Loop &loop) {
  SetVector<const Value *> sources;
  sources.insert(stripCopies(exchange.getCompareOperand()));
  bool looks = false;
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto *source = dyn_cast<Instruction>(sources[i]);
    if (!source || !loop.contains(source))
      return false;
    if (const auto *phi = dyn_cast<PHINode>(source)) {
      for (const Use &incoming : phi->incoming_values())
        if (loop.contains(phi->getIncomingBlock(incoming)))
          sources.insert(stripCopies(incoming));
    } else if (isa<SelectInst>(source)) {
      for (const Value *side : drop_begin(source->operands()))
        sources.insert(stripCopies(side));
    } else if (match(source, m_CombineOr(m_ExtractValue<0>(m_Specific(&exchange)),
                                         m_Load(m_Specific(exchange.getPointerOperand()))))) {
      looks = true;
    } else {
      return false;
    }
  }
  return looks;
}

/// Whether a success of the exchange gives the condition this value.
bool successImplies(const AtomicCmpXchgInst &exchange, const Value *condition, bool value) {
  const Value *left = nullptr, *right = nullptr;
  if (match(condition, m_ExtractValue<1>(m_Specific(&exchange))))
    return value;
  if (match(condition, m_Not(m_Value(left))))
    return successImplies(exchange, left, !value);
  if (value ? match(condition, m_LogicalOr(m_Value(left), m_Value(right)))
            : match(condition, m_LogicalAnd(m_Value(left), m_Value(right))))
    return successImplies(exchange, left, value) || successImplies(exchange, right, value);
  const auto *test = dyn_cast<CmpInst>(condition);
  if (!test || !test->isEquality() ||
      value != is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ},
                            test->getPredicate()))
    return false;
  const Value *expected = stripCopies(exchange.getCompareOperand());
  left = stripCopies(test->getOperand(0)), right = stripCopies(test->getOperand(1));
  return (left == expected || right == expected) &&
         match(left == expected ? right : left, m_ExtractValue<0>(m_Specific(&exchange)));
}

bool hasResults(const Loop &loop) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      return any_of(instruction.users(),
                    [&](const User *user) { return !loop.contains(cast<Instruction>(user)); });
    });
  });
}

class SpinLoops {
public:
  SpinLoops(Function &function, const WatchingFunctions &functions)
      : functions(functions), dominators(function), loops(dominators) {}

  std::vector<std::pair<const Loop *, Spin>> atLeast(Spin least) const {
    std::vector<std::pair<const Loop *, Spin>> found;
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (const Spin spin = classify(*loop); spin >= least)
        found.emplace_back(loop, spin);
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
  /// thread has advanced, and a success ends the loop.
  bool isRetry(const AtomicCmpXchgInst &exchange) const {
    const Loop &loop = *loops.getLoopFor(exchange.getParent());
    SmallVector<BasicBlock *> latches;
    loop.getLoopLatches(latches);
    const auto endsOnSuccess = [&](const BasicBlock *block) {
      const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      return branch && loop.isLoopExiting(block) &&
             all_of(latches,
                    [&](BasicBlock *latch) { return dominators.dominates(block, latch); }) &&
             successImplies(exchange, branch->getCondition(),
                            !loop.contains(branch->getSuccessor(0)));
    };
    return expectsWhatItSaw(exchange, loop) && any_of(loop.blocks(), endsOnSuccess);
  }

  /// To a loop around it, a retry that tells what it has found is an exchange like any other.
  bool mayTakeLockIn(const Loop &loop, const Instruction &update) const {
    const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&update);
    if (!exchange)
      return mayTakeLock(cast<AtomicRMWInst>(update));
    const Loop &own = *loops.getLoopFor(update.getParent());
    return !isRetry(*exchange) || (&own != &loop && hasResults(own));
  }

  Spin classify(const Loop &loop) const {
    Spin spin = Spin::Never;
    bool hasBarrier = false;
    SmallPtrSet<const Value *, 4> polled, changed;
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &instruction : *block) {
        if (isYield(instruction) && loops.getLoopFor(block) == &loop)
          return Spin::Never;
        hasBarrier |= isBarrier(instruction);
        if (functions.includeCalleeOf(instruction))
          spin = Spin::ForValue;
        const Value *address = addressWatchedBy(instruction);
        if (!address)
          continue;
        if (isReadOnly(instruction)) {
          polled.insert(address);
          continue;
        }
        const bool exchange = isa<AtomicCmpXchgInst>(instruction);
        const bool locks = mayTakeLockIn(loop, instruction);
        if (locks || (!exchange && !changesIn(loop, address) &&
                      !drawsTicket(loop, cast<AtomicRMWInst>(instruction))))
          spin = std::max(spin, Spin::ForLock);
        spin = std::max(spin, exchange && !locks ? Spin::Retry : Spin::Unlikely);
        if (exchange || locks)
          changed.insert(address);
      }
    if (!set_is_subset(polled, changed))
      spin = Spin::ForValue;
    if (hasBarrier)
      spin = spin >= Spin::ForLock ? Spin::AtBarrier : Spin::Never;
    return endsByItself(loop) ? Spin::Never : spin;
  }

  const WatchingFunctions &functions;
  DominatorTree dominators;
  LoopInfo loops;
};

/// The edges that lead back to a loop's header.
class BackEdge {
public:
  explicit BackEdge(const Loop &loop) : header(loop.getHeader()) { loop.getLoopLatches(latches); }

  /// A place that every `period`th iteration ends with. It voids the analyses.
  Instruction *every(unsigned period) const {
    assert(isPowerOf2_32(period));
    BasicBlock *again = SplitBlockPredecessors(header, latches, ".spin");
    IRBuilder<> builder(again->getTerminator());
    if (period == 1)
      return again->getTerminator();
    PHINode *count = PHINode::Create(builder.getInt32Ty(), 2, "spins", header->begin());
    Value *next = builder.CreateAdd(count, builder.getInt32(1));
    for (BasicBlock *from : predecessors(header))
      count->addIncoming(from == again ? next : builder.getInt32(0), from);
    return SplitBlockAndInsertIfThen(builder.CreateIsNull(builder.CreateAnd(next, period - 1)),
                                     again->getTerminator(), /*Unreachable=*/false,
                                     MDBuilder(header->getContext()).createUnlikelyBranchWeights());
  }

private:
  BasicBlock *header;
  SmallVector<BasicBlock *> latches;
};

/// How many iterations a patient loop makes at a time. A work-group that yields for long gets the
/// runtime to start a thread, which one that only works through a queue should seldom do.
constexpr unsigned PatienceForLock = 64, LongPatience = 4096;

/// Whether the holder of a lock may be suspended, or a loop waits for a value.
bool expectsWaits(Function &function, const SpinLoops &loops) {
  const auto locks = loops.atLeast(Spin::ForLock);
  // What happens while another function's lock is held is not known here.
  if (loops.most() == Spin::ForValue || (!isKernel(function) && !locks.empty()))
    return true;
  return any_of(syncPointsOf(function), [&](const CallInst *point) {
    return isYield(*point) || (isSubGroupSync(*point) && any_of(locks, [&](const auto &lock) {
                                 return loops.leadsTo(*lock.first, *point);
                               }));
  });
}

void addYields(Function &function, const WatchingFunctions &functions) {
  const SpinLoops loops(function, functions);
  const bool isPatient = !expectsWaits(function, loops);
  // Whoever yields may hold something that any of the other loops waits for.
  std::vector<std::pair<BackEdge, unsigned>> places;
  for (const auto &[loop, spin] : loops.atLeast(isPatient ? Spin::Unlikely : Spin::Retry))
    places.emplace_back(*loop, !isPatient              ? 1
                               : spin == Spin::ForLock ? PatienceForLock
                                                       : LongPatience);
  for (const auto &[edge, period] : places) {
    IRBuilder<> builder(edge.every(period));
    callPrimitive(builder, Primitive::Yield);
  }
}

/// A gang's loops are no longer those that were classified, so this takes all that might be.
void reportSpins(Function &kernel) {
  const LoopInfo loops((DominatorTree(kernel)));
  std::vector<BackEdge> edges;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (!endsByItself(*loop) &&
        any_of(loop->blocks(), [](const BasicBlock *block) { return any_of(*block, isBarrier); }))
      edges.emplace_back(*loop);
  for (const BackEdge &edge : edges) {
    IRBuilder<> builder(edge.every(LongPatience));
    builder.CreateCall(
        FunctionType::get(builder.getVoidTy(), false),
        loadGroupField(kernel, builder.getPtrTy(), offsetof(abi::CpuWorkGroup, noteSpin)));
  }
}

} // namespace

static constexpr StringLiteral SpinAttribute = "dpcxx-spin",
                               SpinsAtBarrier = "dpcxx-spins-at-barrier";

Error findSpinLoops(Module &module) {
  const WatchingFunctions functions(module);
  for (Function &function : module)
    if (!function.isDeclaration() && !isKernel(function) && !function.use_empty())
      addYields(function, functions);
  if (Error error = bringIntoKernels(module, Primitive::Yield))
    return error;
  for (Function *kernel : kernelsOf(module)) {
    const SpinLoops loops(*kernel, functions);
    const Spin spin = any_of(instructions(*kernel), isYield) ? Spin::ForValue : loops.most();
    kernel->addFnAttr(SpinAttribute, std::to_string(to_underlying(spin)));
    if (is_contained(make_second_range(loops.atLeast(Spin::AtBarrier)), Spin::AtBarrier))
      kernel->addFnAttr(SpinsAtBarrier);
  }
  return Error::success();
}

Spin spinOf(const Function &kernel) {
  return Spin(kernel.getFnAttributeAsParsedInteger(SpinAttribute));
}

void yieldInSpinLoops(Module &module) {
  std::optional<WatchingFunctions> functions;
  for (Function *kernel : kernelsOf(module)) {
    if (spinOf(*kernel) >= Spin::Unlikely && gangShapeOf(*kernel).width == 1)
      addYields(*kernel, functions ? *functions : functions.emplace(module));
    if (kernel->hasFnAttribute(SpinsAtBarrier))
      reportSpins(*kernel);
  }
}

} // namespace dpcxx::cpu
