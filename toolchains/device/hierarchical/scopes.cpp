#include "toolchains/device/hierarchical/scopes.hpp"

#include "runtime/include/sycl/detail/builtins.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::hierarchical {

FunctionSet callersOf(Module &module, ArrayRef<StringRef> builtins,
                      function_ref<bool(const CallBase &)> counts) {
  FunctionSet callers;
  for (const StringRef name : builtins)
    if (Function *builtin = module.getFunction(name))
      for (User *user : builtin->users())
        if (auto *call = dyn_cast<CallBase>(user); call && (!counts || counts(*call)))
          callers.insert(call->getFunction());
  addCallers(callers);
  return callers;
}

std::vector<CallInst *> callsIn(Function &function, StringRef builtin) {
  std::vector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (isCallTo(instruction, builtin))
      calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

BlockSet findGroupScope(Function &kernel) {
  for (CallInst *begin : callsIn(kernel, BeginWorkItems))
    if (begin->getPrevNode())
      begin->getParent()->splitBasicBlock(begin, "items");
  for (CallInst *end : callsIn(kernel, EndWorkItems))
    if (!end->getNextNode()->isTerminator() || !end->getParent()->getSingleSuccessor())
      end->getParent()->splitBasicBlock(end->getNextNode(), "group");

  // A `parallel_for_work_item` within another is deeper, and still at work-item scope.
  DenseMap<const BasicBlock *, int> depths;
  BlockSet groupScope;
  for (const BasicBlock *block : ReversePostOrderTraversal(&kernel)) {
    int depth = depths.lookup(block) + isCallTo(block->front(), BeginWorkItems);
    if (depth < 0)
      groupScope.insert(block);
    if (const Instruction *last = block->getTerminator()->getPrevNode())
      depth -= isCallTo(*last, EndWorkItems);
    for (const BasicBlock *successor : successors(block)) {
      [[maybe_unused]] const int known = depths.try_emplace(successor, depth).first->second;
      assert(known == depth && "markers come in pairs");
    }
  }
  return groupScope;
}

Value *allocateLocal(Function &kernel, uint64_t size, Align alignment) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  return callLibrary(
      builder, "__dpcxx_local_allocate", builder.getPtrTy(genericAddressSpace(*kernel.getParent())),
      {builder.getInt64(std::max<uint64_t>(size, 1)), builder.getInt64(alignment.value()),
       builder.getIntN(8 * sizeof(builtin::LocalBlock), to_underlying(builtin::LocalBlock::Own))});
}

void createBarrier(IRBuilderBase &builder) {
  callLibrary(builder, Barrier, builder.getVoidTy(), {})->getCalledFunction()->setConvergent();
}

bool readsArguments(const Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return load && load->isSimple() && isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
}

} // namespace dpcxx::hierarchical
