// The part of image_tools.hpp that brings calls up into the kernels.
#include "toolchains/device/passes/image_tools.hpp"

#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace dpcxx {

using FunctionSet = llvm::SetVector<llvm::Function *>;

static bool isEntryPoint(const llvm::Function &function) {
  return isKernel(function) || function.hasKernelCallingConv();
}

/// The functions below the kernels that reach a wanted one.
static FunctionSet callersOf(llvm::Module &module,
                             llvm::function_ref<bool(const llvm::Function &)> isWanted) {
  FunctionSet callers;
  const auto addCallersOf = [&](llvm::Function &callee) {
    for (llvm::User *user : callee.users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          call && !isEntryPoint(*call->getFunction()))
        callers.insert(call->getFunction());
  };
  for (llvm::Function &function : module)
    if (isWanted(function))
      addCallersOf(function);
  for (size_t next = 0; next < callers.size(); ++next)
    addCallersOf(*callers[next]);
  return callers;
}

static llvm::Error inlineCalls(llvm::Function &kernel, const FunctionSet &callees) {
  struct Site {
    llvm::CallBase *call;
    size_t depth;
  };
  std::vector<Site> sites;
  const auto consider = [&](llvm::CallBase *call, size_t depth) {
    if (call && callees.contains(call->getCalledFunction()))
      sites.push_back({call, depth});
  };
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    consider(llvm::dyn_cast<llvm::CallBase>(&instruction), 0);

  while (!sites.empty()) {
    const Site site = sites.back();
    sites.pop_back();
    const llvm::StringRef name = site.call->getCalledFunction()->getName();
    llvm::InlineFunctionInfo info;
    const llvm::InlineResult result = site.depth < callees.size()
                                          ? llvm::InlineFunction(*site.call, info, true)
                                          : llvm::InlineResult::failure("it is recursive");
    if (!result.isSuccess())
      return llvm::createStringError(llvm::Twine("cannot inline '") + llvm::demangle(name) +
                                     "' into its kernel: " + result.getFailureReason());
    for (llvm::CallBase *call : info.InlinedCallSites)
      consider(call, site.depth + 1);
  }
  return llvm::Error::success();
}

static void eraseUnused(FunctionSet functions) {
  const auto erase = [](llvm::Function *function) {
    function->removeDeadConstantUsers();
    const bool isUnused = function->use_empty();
    if (isUnused)
      function->eraseFromParent();
    return isUnused;
  };
  // Callers were found after their callees, so few rounds are needed in reverse.
  std::vector<llvm::Function *> remaining(functions.rbegin(), functions.rend());
  while (std::erase_if(remaining, erase) != 0) {
  }
}

llvm::Error inlineIntoKernels(llvm::Module &module,
                              llvm::function_ref<bool(const llvm::Function &)> isWanted) {
  FunctionSet callers = callersOf(module, isWanted);
  if (callers.empty())
    return llvm::Error::success();
  for (llvm::Function &function : module)
    if (isEntryPoint(function))
      if (llvm::Error error = inlineCalls(function, callers))
        return error;
  eraseUnused(std::move(callers));
  return llvm::Error::success();
}

llvm::Expected<std::vector<llvm::CallInst *>>
exposeBuiltinCalls(llvm::Module &module, llvm::StringRef builtin,
                   llvm::function_ref<bool(const llvm::CallInst &)> isResolved) {
  if (llvm::Error error = inlineIntoKernels(
          module, [&](const llvm::Function &function) { return function.getName() == builtin; }))
    return error;
  std::vector<llvm::CallInst *> calls = callsTo(module, builtin);
  if (llvm::all_of(llvm::make_pointee_range(calls), isResolved))
    return calls;
  if (llvm::Error error = runPasses(module, nullptr, "function(sroa,instsimplify)"))
    return error;
  calls = callsTo(module, builtin);
  if (!llvm::all_of(llvm::make_pointee_range(calls), isResolved))
    return llvm::createStringError("the arguments of '" + builtin + "' must be constants");
  return calls;
}

} // namespace dpcxx
