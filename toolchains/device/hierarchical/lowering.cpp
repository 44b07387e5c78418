// Runs the steps that scopes.hpp describes.
#include "runtime/abi/image_table.hpp"
#include "runtime/include/sycl/detail/builtins.hpp"
#include "toolchains/device/hierarchical/scopes.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace dpcxx {

using namespace hierarchical;

static void answerScopeQueries(Function &function, const BlockSet &groupScope) {
  for (CallInst *query : callsIn(function, IsWorkGroupScope)) {
    query->replaceAllUsesWith(
        ConstantInt::getBool(query->getType(), groupScope.contains(query->getParent())));
    query->eraseFromParent();
  }
}

void markLogicalRanges(Module &module) {
  const auto reaching = [&](builtin::WorkItems kind) {
    return callersOf(module, {BeginWorkItems}, [&](const CallBase &marker) {
      return cast<ConstantInt>(marker.getArgOperand(0))->equalsInt(to_underlying(kind));
    });
  };
  const FunctionSet physical = reaching(builtin::WorkItems::Physical);
  for (Function *function : reaching(builtin::WorkItems::Logical))
    if (auto record = getKernelRecord(*function); record && !physical.contains(function)) {
      record->flags |= abi::HasOnlyLogicalRanges;
      setKernelRecord(*function, *record);
    }
}

static Error lowerKernel(Function &kernel) {
  Sharing sharing;
  if (Error error = flatten(kernel, sharing))
    return error;
  const BlockSet groupScope = findGroupScope(kernel);
  answerScopeQueries(kernel, groupScope);
  // What runs once has nobody to wait for.
  for (CallInst *barrier : callsIn(kernel, Barrier))
    if (groupScope.contains(barrier->getParent()))
      barrier->eraseFromParent();
  if (Error error = placeVariables(kernel, groupScope, sharing))
    return error;
  guardSideEffects(kernel, groupScope);
  placeBarriers(kernel);
  assert(!verifyFunction(kernel, &errs()));
  return Error::success();
}

Error lowerHierarchicalKernels(Module &image) {
  const FunctionSet users = callersOf(image, {BeginWorkItems, PrivateAllocate, PrivateAddress});
  for (Function *kernel : kernelsOf(image))
    if (users.contains(kernel))
      if (Error error = lowerKernel(*kernel))
        return createStringError("in the kernel '" + getKernelRecord(*kernel)->displayName +
                                 "': " + toString(std::move(error)));
  if (!users.empty())
    if (Error error = runPasses(image, nullptr, "globaldce"))
      return error;
  for (Function *function : callersOf(image, {IsWorkGroupScope}))
    answerScopeQueries(*function, {});

  for (const StringRef name :
       {BeginWorkItems, EndWorkItems, IsWorkGroupScope, PrivateAllocate, PrivateAddress})
    if (Function *builtin = image.getFunction(name)) {
      if (!builtin->use_empty())
        return createStringError(
            "a function that is called through a pointer uses hierarchical parallelism");
      builtin->eraseFromParent();
    }
  return Error::success();
}

} // namespace dpcxx
