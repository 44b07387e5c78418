#include "toolchains/targets/spirv/passes/loop_guards.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace dpcxx::spirv {

using Blocks = SmallPtrSet<const BasicBlock *, 16>;

/// The blocks in which work-items meet, themselves or in a function that they call.
static Blocks meetingBlocks(const Module &module) {
  SetVector<const Function *> meeting;
  for (const Function &function : module)
    if (isCollective(function))
      meeting.insert(&function);
  Blocks blocks;
  for (size_t next = 0; next < meeting.size(); ++next)
    for (const User *user : meeting[next]->users())
      if (const auto *call = dyn_cast<CallInst>(user)) {
        blocks.insert(call->getParent());
        meeting.insert(call->getFunction());
      }
  return blocks;
}

static void findOutermostFreeLoops(ArrayRef<Loop *> loops, const Blocks &meetings,
                                   SmallVectorImpl<Loop *> &found) {
  for (Loop *loop : loops) {
    if (any_of(loop->blocks(), [&](BasicBlock *block) { return meetings.contains(block); }))
      findOutermostFreeLoops(loop->getSubLoops(), meetings, found);
    else
      found.push_back(loop);
  }
}

static Value *emitNeverTrue(IRBuilderBase &builder) {
  Value *isWanted = emitInstruction(builder, "SpecConstant", builder.getInt32Ty(),
                                    {builder.getInt32(abi::LoopGuardsId), builder.getInt32(0)});
  const auto id = [&](StringRef kind) {
    return emitInstruction(builder, "BuiltIn" + kind + "InvocationId", builder.getInt64Ty(),
                           builder.getInt32(0));
  };
  // A comparison with a constant would be decided by what `declareSmallIds` promises.
  Value *global = id("Global"), *local = id("Local");
  Value *isSet = builder.CreateIsNotNull(isWanted);
  return builder.CreateAnd(isSet, builder.CreateICmpULT(global, local));
}

/// Adds an edge, never taken, from before the loop to one of its exits.
static void guard(Loop &loop, DominatorTree &dominators, LoopInfo &loops) {
  formLCSSARecursively(loop, dominators, &loops, nullptr);
  formDedicatedExitBlocks(&loop, &dominators, &loops, nullptr, /*PreserveLCSSA=*/true);
  BasicBlock *before = loop.getLoopPreheader();
  if (!before)
    before = InsertPreheaderForLoop(&loop, &dominators, &loops, nullptr, /*PreserveLCSSA=*/true);
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  if (!before || exits.empty())
    return;
  // An exit that left an outer loop too would seem to skip that loop's barriers.
  BasicBlock *exit = *max_element(exits, [&](BasicBlock *a, BasicBlock *b) {
    return loops.getLoopDepth(a) < loops.getLoopDepth(b);
  });
  BasicBlock *entry = SplitBlock(before, before->getTerminator(), &dominators, &loops);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  builder.CreateCondBr(emitNeverTrue(builder), exit, entry);
  for (PHINode &result : exit->phis())
    result.addIncoming(llvm::Constant::getNullValue(result.getType()), before);
  dominators.insertEdge(before, exit);
}

void guardLoops(Module &module) {
  const Blocks meetings = meetingBlocks(module);
  if (meetings.empty())
    return;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    SmallVector<Loop *> free;
    findOutermostFreeLoops(loops.getTopLevelLoops(), meetings, free);
    for (Loop *loop : free)
      guard(*loop, dominators, loops);
  }
}

} // namespace dpcxx::spirv
