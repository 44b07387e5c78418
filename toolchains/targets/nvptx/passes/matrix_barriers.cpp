#include "toolchains/targets/nvptx/passes/matrix_barriers.hpp"

#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <map>

namespace dpcxx::nvptx {

constexpr llvm::StringLiteral Marker = "__dpcxx_nvptx_matrix_barrier";

namespace {
enum class Access { None, Read, Write };
enum class Side { Before, After };
} // namespace

static bool isMarker(const llvm::Instruction &instruction) { return isCallTo(instruction, Marker); }

static bool isBarrierOfWarp(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call && call->getIntrinsicID() == llvm::Intrinsic::nvvm_bar_warp_sync) {
    const auto *lanes = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    return lanes && lanes->isMinusOne();
  }
  return isMarker(instruction) ||
         (call && call->getIntrinsicID() == llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all);
}

static Access accessOf(const llvm::Instruction &instruction) {
  if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      intrinsic && intrinsic->isAssumeLikeIntrinsic())
    return Access::None;
  // Assembly cannot say that it only reads.
  if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      call && call->isInlineAsm()) {
    const llvm::StringRef text =
        llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
    if (text.starts_with("ldmatrix.") && text.count(';') == 1)
      return Access::Read;
  }
  return instruction.mayWriteToMemory()    ? Access::Write
         : instruction.mayReadFromMemory() ? Access::Read
                                           : Access::None;
}

/// The strongest access on any path from `barrier` to another one. That may be the same one again,
/// around a loop: it is about to go, so such a path goes on.
static Access accessesBeside(llvm::Instruction &barrier, Side side) {
  const auto step = [side](llvm::Instruction *from) {
    return side == Side::After ? from->getNextNode() : from->getPrevNode();
  };
  Access strongest = Access::None;
  llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::Instruction *>> starts = {
      {barrier.getParent(), step(&barrier)}};
  llvm::SmallPtrSet<llvm::BasicBlock *, 8> seen;
  while (!starts.empty() && strongest != Access::Write) {
    auto [block, at] = starts.pop_back_val();
    for (; at && (at == &barrier || !isBarrierOfWarp(*at)); at = step(at))
      if (at != &barrier)
        strongest = std::max(strongest, accessOf(*at));
    if (at)
      continue;
    const auto neighbours = side == Side::After ? llvm::to_vector<2>(llvm::successors(block))
                                                : llvm::to_vector<2>(llvm::predecessors(block));
    // Callers may do anything.
    if (neighbours.empty() && !block->getParent()->hasKernelCallingConv())
      return Access::Write;
    for (llvm::BasicBlock *next : neighbours)
      if (seen.insert(next).second)
        starts.push_back({next, side == Side::After ? &next->front() : &next->back()});
  }
  return strongest;
}

static bool ordersAccesses(llvm::Instruction &barrier) {
  const auto [weaker, stronger] =
      std::minmax({accessesBeside(barrier, Side::Before), accessesBeside(barrier, Side::After)});
  return stronger == Access::Write && weaker != Access::None;
}

/// By the depth of their loop. The deepest are judged first, so that outer ones stay in their
/// place.
static std::multimap<unsigned, llvm::Instruction *, std::greater<>>
barriersOf(llvm::Function &function) {
  if (llvm::none_of(llvm::instructions(function), isMarker))
    return {};
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  std::multimap<unsigned, llvm::Instruction *, std::greater<>> barriers;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (isMarker(instruction))
      barriers.emplace(loops.getLoopDepth(instruction.getParent()), &instruction);
  return barriers;
}

void resolveMatrixBarriers(llvm::Module &module) {
  llvm::Function *marker = module.getFunction(Marker);
  if (!marker)
    return;
  for (llvm::Function &function : module)
    for (const auto &[depth, barrier] : barriersOf(function)) {
      if (llvm::IRBuilder<> builder(barrier); ordersAccesses(*barrier))
        builder.CreateIntrinsic(llvm::Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(~0U)});
      barrier->eraseFromParent();
    }
  marker->eraseFromParent();
}

} // namespace dpcxx::nvptx
