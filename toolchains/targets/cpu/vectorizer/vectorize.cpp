#include "toolchains/targets/cpu/vectorizer/vectorize.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/lock_step.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"
#include "toolchains/targets/cpu/passes/whole_rows.hpp"
#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"
#include "toolchains/targets/cpu/vectorizer/calls.hpp"
#include "toolchains/targets/cpu/vectorizer/linearize.hpp"
#include "toolchains/targets/cpu/vectorizer/pauses.hpp"
#include "toolchains/targets/cpu/vectorizer/private_arrays.hpp"
#include "toolchains/targets/cpu/vectorizer/remarks.hpp"
#include "toolchains/targets/cpu/vectorizer/speed.hpp"
#include "toolchains/targets/cpu/vectorizer/vector_math.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// A formula is a long chain of dependent instructions.
bool hasFormulaInLoop(Function &kernel, const VectorUnit &unit) {
  const LoopInfo loops((DominatorTree(kernel)));
  return any_of(instructions(kernel), [&](const Instruction &call) {
    return vectorMathFor(call, unit) == VectorMath::Formula && loops.getLoopFor(call.getParent());
  });
}

GangShape chooseShape(Function &kernel, const VectorUnit &unit) {
  if (needsLockStep(kernel))
    return {subGroupSizeOf(kernel), true};
  // Two registers hide latencies and halve the scalar work, but double the code. With AVX-512 they
  // are also wider than the rows of many work-groups of two dimensions.
  constexpr unsigned Small = 400;
  const bool takesTwo = kernel.getInstructionCount() < Small &&
                        (unit.bits < 512 || (readsOnlyX(kernel) && hasFormulaInLoop(kernel, unit)));
  return {unit.bits / 32 * (takesTwo ? 2 : 1)};
}

bool hasVectors(Type *type) {
  if (type->isVoidTy())
    return true;
  return !type->isScalableTy() && all_of(leafTypesOf(type), [](const Type *leaf) {
    return leaf->isPointerTy() ||
           (leaf->isFloatingPointTy() && leaf->getScalarSizeInBits() <= 64) ||
           (leaf->isIntegerTy() && leaf->getScalarSizeInBits() <= 128);
  });
}

uint64_t bytesOfVariables(const Function &function) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : function.getEntryBlock())
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
      bytes += roomFor(*variable);
  return bytes;
}

/// The runtime allows for a MiB on the stack, beside the variables of one work-item.
constexpr uint64_t MostBytesOfKernel = 512 << 10, MostBytesOfCallees = 256 << 10;
constexpr StringRef TooLarge = "its private arrays are too large";

/// Why the function cannot run in gangs, or nothing.
StringRef findObstacleInCode(const Function &function) {
  for (const Instruction &instruction : instructions(function)) {
    if (!hasVectors(instruction.getType()) ||
        (isa<StoreInst>(instruction) && !hasVectors(getLoadStoreType(&instruction))))
      return "it uses a type that has no vectors";
    if (instruction.isTerminator() &&
        !isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction))
      return "it has a computed jump";
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && !variable->isStaticAlloca())
      return "it allocates stack memory whose size is not a constant";
  }
  return "";
}

StringRef findObstacleInKernel(const Function &kernel, GangShape shape) {
  if (spinOf(kernel) >= (shape.isSubGroup ? Spin::ForLock : Spin::Unlikely))
    return "a loop may wait for another work-item";
  if (shape.width == 1)
    return "its sub-groups have one work-item";
  if (!shape.isSubGroup && none_of(instructions(kernel), isIdentity))
    return "it reads no id";
  return bytesOfVariables(kernel) * shape.width > MostBytesOfKernel ? TooLarge
                                                                    : findObstacleInCode(kernel);
}

StringRef findObstacleInCallee(const Function &callee) {
  if (!all_of(callee.getFunctionType()->subtypes(), hasVectors))
    return "it uses a type that has no vectors";
  if (any_of(instructions(callee),
             [](const Instruction &call) { return primitiveCalledBy(call) != Primitive::None; }))
    return "it needs its work-item's identity";
  return findObstacleInCode(callee);
}

/// A sub-group is a range of indices, so its ids along the axes follow from those.
void deriveIdsFromIndex(Function &kernel, bool hasWholeRows) {
  const auto sizeOf = [&](IRBuilderBase &builder, unsigned axis) {
    return builder.CreateTrunc(
        loadGroupSize(kernel, offsetof(abi::CpuWorkGroup, size) + axis * sizeof(uint32_t)),
        builder.getInt32Ty());
  };
  constexpr Primitive Ids[] = {Primitive::X, Primitive::Y, Primitive::Z};
  for (const unsigned axis : seq(3U))
    replaceCalls(kernel, Ids[axis], [&](IRBuilderBase &builder) {
      Value *id =
          builder.CreateTrunc(callPrimitive(builder, Primitive::Index), builder.getInt32Ty());
      for (const unsigned faster : seq(axis))
        id = builder.CreateUDiv(id, sizeOf(builder, faster));
      if (axis != 2)
        id = builder.CreateURem(id, sizeOf(builder, axis));
      if (hasWholeRows)
        markAsAssumed(*cast<Instruction>(id));
      return builder.CreateZExt(id, builder.getInt64Ty(), "", /*IsNonNeg=*/true);
    });
}

/// A gang stops at a barrier as a whole. That is wrong for lanes which wait on another side of a
/// branch, if they have a barrier there that is meant to be the same one.
bool hasBarriersOnTwoSides(const Divergence &divergence) {
  const BlockOrder &order = divergence.order;
  std::vector<BitVector> barriersAhead(order.size());
  unsigned count = 0;
  for (unsigned position = order.size() - 1; position-- != 0;) {
    const BlockOrder::Node &node = order[position];
    BitVector &ahead = barriersAhead[position];
    for (const unsigned target : node.targets)
      ahead |= barriersAhead[target];
    if (!node.block) {
      SmallVector<BasicBlock *> exits;
      node.loop->getExitBlocks(exits);
      for (const BasicBlock *exit : exits)
        ahead |= barriersAhead[order.positionOf(exit)];
    } else if (any_of(*node.block, isBarrier)) {
      if (any_of(divergence.waitingAt(position),
                 [&](unsigned other) { return barriersAhead[other].test(ahead); }))
        return true;
      ahead.resize(++count);
      ahead.set(count - 1);
    }
  }
  return false;
}

constexpr StringLiteral Scalarize = "scalarizer<load-store>", Irreducible = "it jumps into a loop",
                        Slower =
                            "that should be faster, for its scattered accesses, atomics or calls";

void closeLoops(BlockOrder &order) {
  for (Loop *loop : order.loops)
    formLCSSARecursively(*loop, order.dominators, &order.loops, nullptr);
}

class Vectorizer {
public:
  explicit Vectorizer(TargetMachine &machine) : machine(machine) {}

  void vectorizeKernel(Function &kernel, GangShape shape) {
    const VectorUnit unit = vectorUnitOf(kernel, machine);
    const bool hasWholeRows = shape.isSubGroup && mayAssumeWholeRows(kernel);
    prepareVariables(kernel);
    if (shape.isSubGroup)
      deriveIdsFromIndex(kernel, hasWholeRows);
    else
      deriveLaneFromIndex(kernel);
    BlockOrder order(kernel);
    if (!order.leadsForward())
      return remarkOnKernel(kernel, Irreducible);
    closeLoops(order);

    std::optional<Divergence> divergence;
    const auto analyze = [&] { divergence.emplace(order, shape.width, shape.isSubGroup); };
    analyze();
    if (hasBarriersOnTwoSides(*divergence))
      return remarkOnKernel(kernel,
                            "both sides of a branch that they may disagree on have a barrier");
    // Each gang that pauses needs its own copy of the variables in the cache.
    constexpr uint64_t FewBytes = 256;
    if (spinOf(kernel) <= Spin::Retry && bytesOfVariables(kernel) <= FewBytes &&
        addPauses(*divergence))
      analyze();
    if (!shape.isSubGroup) {
      planCalls(*divergence);
      if (!estimate(*divergence, unit).gains())
        return remarkOnKernel(kernel, Slower);
    }
    if (makeIndicesExact(*divergence, /*mayAssume=*/!shape.isSubGroup))
      analyze();
    planCalls(*divergence);
    emit(kernel, *divergence, shape, unit);
    if (hasWholeRows)
      assumeWholeRows(kernel);
  }

private:
  struct VectorVersion {
    SmallVector<Shape> parameters;
    /// Null if there is none, for the reason given.
    Function *function = nullptr;
    StringRef obstacle;
  };
  struct Summary {
    Costs costs;
    /// Of the stack, with its callees.
    uint64_t bytes = 0;
  };

  Costs estimate(const Divergence &divergence, const VectorUnit &unit) const {
    return estimateCosts(divergence, unit,
                         [&](const Function &version) { return summaries.at(&version).costs; });
  }

  void emit(Function &function, const Divergence &divergence, GangShape shape,
            const VectorUnit &unit) {
    remarkOnInstructions(divergence, unit,
                         [&](const CallInst &call) { return obstacles.lookup(&call); });
    linearize(function, divergence, unit);
    setGangShape(function, shape);
    useVectorUnit(function, unit);
  }

  /// Gives each call that can have one a vector version. Returns the most stack that one needs.
  uint64_t planCalls(const Divergence &divergence) {
    uint64_t bytes = 0;
    for (Instruction &instruction : instructions(divergence.order[0].block->getParent())) {
      auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || divergence.shapeOf(call).isUniform())
        continue;
      VectorVersion version = {.parameters = {}, .obstacle = findObstacleToCall(*call)};
      if (version.obstacle.empty())
        version = versionFor(*call->getCalledFunction(), divergence.width,
                             map_to_vector(call->args(), [&](const Value *argument) {
                               return divergence.shapeOf(argument);
                             }));
      setVectorVersion(*call, version.function);
      obstacles[call] = version.obstacle;
      bytes = std::max(bytes, summaries.lookup(version.function).bytes);
    }
    return bytes;
  }

  /// A function gets only a few versions for each width, so that time stays linear.
  VectorVersion versionFor(Function &callee, unsigned width, SmallVector<Shape> arguments) {
    constexpr size_t MostSpecialized = 3;
    std::vector<VectorVersion> &known = versions[{&callee, width}];
    const auto isExact = [&](const VectorVersion &other) { return other.parameters == arguments; };
    if (known.size() >= MostSpecialized && none_of(known, isExact))
      fill(arguments, Varying);
    if (const auto found = find_if(known, isExact); found != known.end())
      return *found;
    if (!open.insert(&callee).second)
      return {.parameters = {}, .obstacle = "it is recursive"};
    VectorVersion version = {.parameters = arguments, .obstacle = findObstacleInCallee(callee)};
    if (version.obstacle.empty()) {
      version.function = copyForGang(callee, arguments);
      version.obstacle = vectorizeCallee(*version.function, width);
    }
    if (version.function && !version.obstacle.empty())
      std::exchange(version.function, nullptr)->eraseFromParent();
    open.erase(&callee);
    return known.emplace_back(std::move(version));
  }

  /// Returns the obstacle, if any.
  StringRef vectorizeCallee(Function &version, unsigned width) {
    const VectorUnit unit = vectorUnitOf(version, machine);
    cantFail(runFunctionPasses(&version, &machine, Scalarize));
    prepareVariables(version);
    BlockOrder order(version);
    if (!order.leadsForward())
      return Irreducible;
    closeLoops(order);
    const Divergence divergence(order, width, /*indexIsAligned=*/false);
    const uint64_t bytes = planCalls(divergence) + bytesOfVariables(version) * width;
    const Costs costs = estimate(divergence, unit);
    if (bytes > MostBytesOfCallees || !costs.gains())
      return costs.gains() ? TooLarge : Slower;
    emit(version, divergence, {width}, unit);
    summaries[&version] = {costs, bytes};
    return "";
  }

  TargetMachine &machine;
  /// By the callee and the width.
  std::map<std::pair<const Function *, unsigned>, std::vector<VectorVersion>> versions;
  /// The callees that are being vectorised.
  SmallPtrSet<const Function *, 8> open;
  DenseMap<const Function *, Summary> summaries;
  DenseMap<const CallInst *, StringRef> obstacles;
};

/// Most scalar callees have no caller left, and a version is made before it is known whether its
/// caller is vectorised.
void eraseUnusedCallees(Module &module) {
  for (bool hasErased = true; std::exchange(hasErased, false);)
    for (Function &function : make_early_inc_range(module))
      if (function.hasLocalLinkage() && function.use_empty() && !isKernel(function)) {
        function.eraseFromParent();
        hasErased = true;
      }
}

} // namespace

Error vectorizeKernels(Module &module, TargetMachine &machine) {
  std::vector<Function *> kernels;
  std::vector<GangShape> shapes;
  for (Function *kernel : kernelsOf(module)) {
    if (versionOf(*kernel) == Version::Portable)
      continue;
    const GangShape shape = chooseShape(*kernel, vectorUnitOf(*kernel, machine));
    if (const StringRef obstacle = findObstacleInKernel(*kernel, shape); !obstacle.empty()) {
      remarkOnKernel(*kernel, obstacle);
      continue;
    }
    kernels.push_back(kernel);
    shapes.push_back(shape);
  }
  if (Error error = runFunctionPasses(kernels, &machine, Scalarize))
    return error;
  Vectorizer vectorizer(machine);
  for (const auto [kernel, shape] : zip_equal(kernels, shapes))
    vectorizer.vectorizeKernel(*kernel, shape);
  eraseUnusedCallees(module);
  return Error::success();
}

} // namespace dpcxx::cpu
