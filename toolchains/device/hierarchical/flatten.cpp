// Inlining that must happen does at every optimisation level. The rest only lets more variables
// stay out of local memory, so it has a budget, and respects `noinline`.
#include "toolchains/device/hierarchical/scopes.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace dpcxx::hierarchical {

/// Such a pointer, to a result or to an argument passed by value, cannot point to local memory.
static bool takesPrivatePointer(const CallBase &call) {
  const unsigned generic = genericAddressSpace(*call.getModule());
  return any_of(call.args(), [&](const Value *argument) {
    return argument->getType()->isPointerTy() &&
           argument->getType()->getPointerAddressSpace() != generic;
  });
}

static bool mayInline(const Function &callee, const Function &kernel) {
  return !callee.hasFnAttribute(Attribute::NoInline) && !callee.isInterposable() &&
         AttributeFuncs::areInlineCompatible(kernel, callee);
}

Error flatten(Function &kernel, Sharing &sharing) {
  Module &module = *kernel.getParent();
  // Only these functions have variables that work-items can name. The variables of any other
  // function that is called at work-group scope are the leader's own.
  const FunctionSet haveWorkItems = callersOf(module, {BeginWorkItems});
  const FunctionSet required = callersOf(
      module, {BeginWorkItems, IsWorkGroupScope, PrivateAllocate, PrivateAddress, Barrier});
  for (const Instruction &instruction : instructions(kernel))
    if (isa<AllocaInst>(instruction))
      sharing[&instruction] = false;

  int64_t budget = 50000;
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    removeUnreachableBlocks(kernel);
    const BlockSet groupScope = findGroupScope(kernel);
    std::vector<std::pair<CallBase *, bool>> calls;
    for (Instruction &instruction : instructions(kernel))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        calls.emplace_back(call, groupScope.contains(call->getParent()));

    for (const auto &[call, isGroupScope] : calls) {
      Function *callee = call->getCalledFunction();
      if (!callee || callee->isDeclaration())
        continue;
      const bool isRequired =
          required.contains(callee) || (isGroupScope && takesPrivatePointer(*call));
      if (!isRequired && (budget <= 0 || !mayInline(*callee, kernel)))
        continue;
      InlineFunctionInfo info;
      if (const InlineResult result = InlineFunction(*call, info, true); !result.isSuccess()) {
        if (!isRequired)
          continue;
        return createStringError(Twine("cannot inline '") + demangle(callee->getName()) +
                                 "' into its hierarchical kernel: " + result.getFailureReason());
      }
      for (const AllocaInst *variable : info.StaticAllocas)
        sharing[variable] = isGroupScope && haveWorkItems.contains(callee);
      budget -= callee->getInstructionCount();
      hasChanged = true;
    }
  }
  return Error::success();
}

} // namespace dpcxx::hierarchical
