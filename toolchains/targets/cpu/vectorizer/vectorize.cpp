#include "toolchains/targets/cpu/vectorizer/vectorize.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "support/sycl_headers.hpp"
#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/lock_step.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"
#include "toolchains/targets/cpu/vectorizer/assumptions.hpp"
#include "toolchains/targets/cpu/vectorizer/linearize.hpp"
#include "toolchains/targets/cpu/vectorizer/pauses.hpp"
#include "toolchains/targets/cpu/vectorizer/private_arrays.hpp"
#include "toolchains/targets/cpu/vectorizer/speed.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

constexpr char PassName[] = "cpu-vectorize";

bool wantsRemarks(const Function &kernel) {
  return versionOf(kernel) == Version::Main &&
         kernel.getContext().getDiagHandlerPtr()->isMissedOptRemarkEnabled(PassName);
}

/// The user's own line rather than that of a SYCL header. Null if there is none.
const DILocation *placeOf(const Instruction &instruction) {
  const DILocation *place = instruction.getDebugLoc().get();
  while (place && (place->getLine() == 0 || isSyclHeader(place->getFilename())))
    place = place->getInlinedAt();
  return place;
}

void remark(const Function &kernel, const DILocation *place, const Twine &text) {
  OptimizationRemarkMissed message(PassName, "LaneByLane", DebugLoc(place), &kernel.front());
  message << ("in the kernel '" + kernel.getName() + "', " + text).str();
  kernel.getContext().diagnose(message);
}

void leaveAlone(const Function &kernel, StringRef reason) {
  if (!wantsRemarks(kernel))
    return;
  const DILocation *first = nullptr;
  for (const Instruction &instruction : instructions(kernel))
    first = first ? first : placeOf(instruction);
  remark(kernel, first, "work-items run one by one: " + reason);
}

void remarkOnInstructions(const Function &kernel, const Divergence &divergence,
                          const VectorUnit &unit) {
  for (const Instruction &instruction : instructions(kernel)) {
    if (instruction.isTerminator() || isa<PHINode>(instruction) ||
        wideningOf(instruction, divergence, unit) != Widening::LaneByLane)
      continue;
    std::string what = std::string("a '") + instruction.getOpcodeName() + "' instruction";
    if (const auto *call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
      what = "the call of '" + demangle(call->getCalledFunction()->getName()) + "'";
    else if (instruction.isAtomic())
      what = "an atomic operation";
    else if (isa<LoadInst, StoreInst>(instruction))
      what = std::string("a ") + instruction.getOpcodeName() + " at scattered addresses";
    remark(kernel, placeOf(instruction), what + " runs lane by lane: it has no vector form here");
  }
}

GangShape chooseShape(const Function &kernel, const VectorUnit &unit) {
  if (needsLockStep(kernel))
    return {subGroupSizeOf(kernel), true};
  // Two registers hide latencies and halve the scalar work, but double the code.
  constexpr unsigned Small = 400;
  return {unit.bits / 32 * (unit.bits < 512 && kernel.getInstructionCount() < Small ? 2 : 1)};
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

uint64_t bytesOfVariables(const Function &kernel) {
  uint64_t bytes = 0;
  for (const Instruction &instruction : kernel.getEntryBlock())
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
      bytes += roomFor(*variable);
  return bytes;
}

/// Why the kernel cannot have gangs of this shape, or nothing.
StringRef findObstacle(const Function &kernel, GangShape shape) {
  // The runtime allows for this much on the stack, beside the variables of one work-item.
  constexpr uint64_t MostBytes = 512 << 10;
  if (spinOf(kernel) >= (shape.isSubGroup ? Spin::ForLock : Spin::Unlikely))
    return "a loop may wait for another work-item";
  if (shape.width == 1)
    return "its sub-groups have one work-item";
  if (!shape.isSubGroup && none_of(instructions(kernel), isIdentity))
    return "it reads no id";
  for (const Instruction &instruction : instructions(kernel)) {
    if (!hasVectors(instruction.getType()) ||
        (isa<StoreInst>(instruction) && !hasVectors(getLoadStoreType(&instruction))))
      return "it uses a type that has no vectors";
    if (instruction.isTerminator() &&
        !isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction))
      return "it has a computed jump";
  }
  return bytesOfVariables(kernel) * shape.width > MostBytes ? "its private arrays are too large"
                                                            : "";
}

/// A sub-group is a range of indices, so its ids along the axes follow from those.
void deriveIdsFromIndex(Function &kernel) {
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

void vectorize(Function &kernel, GangShape shape, const VectorUnit &unit) {
  prepareVariables(kernel);
  if (shape.isSubGroup)
    deriveIdsFromIndex(kernel);
  else
    deriveLaneFromIndex(kernel);
  BlockOrder order(kernel);
  if (!order.leadsForward())
    return leaveAlone(kernel, "it jumps into a loop");
  for (Loop *loop : order.loops)
    formLCSSARecursively(*loop, order.dominators, &order.loops, nullptr);

  std::optional<Divergence> divergence(std::in_place, order, shape.width, shape.isSubGroup);
  if (hasBarriersOnTwoSides(*divergence))
    return leaveAlone(kernel, "both sides of a branch that they may disagree on have a barrier");
  // Each gang that pauses needs its own copy of the variables in the cache.
  constexpr uint64_t FewBytes = 256;
  if (spinOf(kernel) <= Spin::Retry && bytesOfVariables(kernel) <= FewBytes &&
      addPauses(*divergence))
    divergence.emplace(order, shape.width, shape.isSubGroup);
  if (!shape.isSubGroup && estimateSpeedUp(*divergence, unit) < 1)
    return leaveAlone(kernel,
                      "that should be faster, for its scattered accesses, atomics or calls");
  if (!shape.isSubGroup && assumeNoOverflow(*divergence))
    divergence.emplace(order, shape.width, shape.isSubGroup);
  if (wantsRemarks(kernel))
    remarkOnInstructions(kernel, *divergence, unit);
  linearize(kernel, *divergence, unit);
  setGangShape(kernel, shape);
  useVectorUnit(kernel, unit);
}

} // namespace

Error vectorizeKernels(Module &module, TargetMachine &machine) {
  std::vector<Function *> kernels;
  std::vector<GangShape> shapes;
  for (Function *kernel : kernelsOf(module)) {
    if (versionOf(*kernel) == Version::Portable)
      continue;
    const GangShape shape = chooseShape(*kernel, vectorUnitOf(*kernel, machine));
    if (const StringRef obstacle = findObstacle(*kernel, shape); !obstacle.empty()) {
      leaveAlone(*kernel, obstacle);
      continue;
    }
    kernels.push_back(kernel);
    shapes.push_back(shape);
  }
  if (Error error = runFunctionPasses(kernels, &machine, "scalarizer<load-store>"))
    return error;
  for (const auto [kernel, shape] : zip_equal(kernels, shapes))
    vectorize(*kernel, shape, vectorUnitOf(*kernel, machine));
  return Error::success();
}

} // namespace dpcxx::cpu
