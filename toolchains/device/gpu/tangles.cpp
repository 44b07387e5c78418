#include "toolchains/device/gpu/tangles.hpp"

#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace dpcxx::gpu {
namespace {

constexpr StringLiteral TangleName = "__dpcxx_warp_tangle";

/// Clang marks every device function as convergent. A needless point costs only time, except at an
/// atomic operation: a lane that spins there would keep the holder of a lock from its turn.
bool isCollective(const Function &function) {
  const StringRef name = function.getName();
  if (!function.isDeclaration() || !function.isConvergent())
    return false;
  return function.isIntrinsic() ||
         (name.starts_with("__dpcxx_") && !function.doesNotAccessMemory() &&
          !name.starts_with("__dpcxx_atomic_") && !name.starts_with("__dpcxx_compare_exchange_") &&
          !name.starts_with("__dpcxx_clock_") && name != "__dpcxx_fence");
}

/// The calls in which a lane may wait for others.
class WaitingCalls {
public:
  explicit WaitingCalls(Module &module) {
    for (Function &function : module)
      if (isCollective(function) || any_of(instructions(function), isCollectiveAssembly))
        functions.insert(&function);
    addCallers(functions);
  }

  bool contains(const Instruction &instruction) const {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && (isCollectiveAssembly(*call) || functions.contains(call->getCalledFunction()));
  }

private:
  static bool isCollectiveAssembly(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->isInlineAsm() && call->isConvergent();
  }

  SetVector<Function *> functions;
};

/// Lists the instructions that a lane goes on with after each point, in the order of the points.
class PointOrder {
public:
  PointOrder(Function &kernel, const WaitingCalls &waiting)
      : dominators(kernel), loops(dominators), blocks(&kernel), waiting(waiting) {
    points.push_back(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    addPointsOf(nullptr);
  }

  std::vector<Instruction *> points;

private:
  void addPointsOf(const Loop *loop) {
    const size_t before = points.size();
    for (BasicBlock *block : blocks) {
      const Loop *innermost = loops.getLoopFor(block);
      if (innermost == loop) {
        for (Instruction &instruction : *block)
          if (waiting.contains(instruction) && &instruction != points.front())
            points.push_back(&instruction);
      } else if (loops.isLoopHeader(block) && innermost->getParentLoop() == loop) {
        addPointsOf(innermost);
      }
    }
    if (loop && points.size() != before) {
      assert(loop->getLoopLatch() && "loops were simplified");
      points.push_back(loop->getLoopLatch()->getTerminator());
    }
  }

  DominatorTree dominators;
  LoopInfo loops;
  ReversePostOrderTraversal<Function *> blocks;
  const WaitingCalls &waiting;
};

/// Values that now live across the vote go through memory.
void repairDominance(Function &kernel) {
  const DominatorTree dominators(kernel);
  std::vector<Instruction *> crossing;
  for (Instruction &value : instructions(kernel))
    if (any_of(value.uses(), [&](const Use &use) { return !dominators.dominates(&value, use); }))
      crossing.push_back(&value);
  for (Instruction *value : crossing)
    DemoteRegToStack(*value);
}

void takeTurns(Function &kernel, const WaitingCalls &waiting, const Function *tangle) {
  const std::vector<Instruction *> points = PointOrder(kernel, waiting).points;
  BasicBlock *vote = BasicBlock::Create(kernel.getContext(), "vote", &kernel),
             *resume = BasicBlock::Create(kernel.getContext(), "resume", &kernel);
  IRBuilder<> builder(vote);
  ensureDebugLocation(builder);
  PHINode *position = builder.CreatePHI(builder.getInt32Ty(), points.size() + 1, "point");
  CallInst *lanes = callLibrary(builder, "__dpcxx_warp_turn", builder.getInt64Ty(),
                                {position, builder.getInt32(bit_floor(points.size()))});
  lanes->setConvergent();
  builder.CreateCondBr(builder.CreateIsNull(lanes), vote, resume);
  position->addIncoming(position, vote);
  builder.SetInsertPoint(resume);
  SwitchInst *dispatch = builder.CreateSwitch(position, vote, points.size());

  for (const auto [number, point] : enumerate(points)) {
    BasicBlock *before = point->getParent(), *after = before->splitBasicBlock(point);
    before->getTerminator()->setSuccessor(0, vote);
    position->addIncoming(builder.getInt32(number), before);
    if (number == 0)
      dispatch->setDefaultDest(after);
    else
      dispatch->addCase(builder.getInt32(number), after);
    if (auto *call = dyn_cast<CallInst>(point); call && call->getCalledFunction() == tangle) {
      // A copy, since each later vote changes `lanes`.
      call->replaceAllUsesWith(IRBuilder<>(call).CreateFreeze(lanes, "tangle"));
      call->eraseFromParent();
    }
  }
  repairDominance(kernel);
}

} // namespace

Error lowerTangles(Module &module) {
  Function *tangle = module.getFunction(TangleName);
  if (!tangle)
    return Error::success();
  if (Error error = inlineIntoKernels(module, [&](const Function &f) { return &f == tangle; }))
    return error;
  std::vector<Function *> kernels;
  for (Function &function : module)
    if (any_of(tangle->users(),
               [&](User *call) { return cast<Instruction>(call)->getFunction() == &function; }))
      kernels.push_back(&function);
  if (Error error = runFunctionPasses(
          kernels, nullptr, "unreachableblockelim,lower-switch,fix-irreducible,loop-simplify"))
    return error;
  const WaitingCalls waiting(module);
  for (Function *kernel : kernels)
    takeTurns(*kernel, waiting, tangle);
  assert(tangle->use_empty() && "each call was a point");
  tangle->eraseFromParent();
  return Error::success();
}

} // namespace dpcxx::gpu
