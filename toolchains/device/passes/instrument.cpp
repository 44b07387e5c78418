#include "toolchains/device/passes/instrument.hpp"

#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace dpcxx {

static std::vector<llvm::CallInst *> directCallsIn(llvm::Function &function) {
  std::vector<llvm::CallInst *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call && call->getCalledFunction())
      calls.push_back(call);
  return calls;
}

static bool isBarrier(const llvm::Function &function) {
  return function.getName() == "__dpcxx_work_group_barrier" ||
         function.getName() == "__dpcxx_sub_group_barrier";
}

/// The functions that count as one barrier, however many they are made of.
static bool isGroupFunction(const llvm::Function &function) {
  constexpr llvm::StringLiteral Names[] = {"group_broadcast",
                                           "any_of_group",
                                           "all_of_group",
                                           "none_of_group",
                                           "reduce_over_group",
                                           "inclusive_scan_over_group",
                                           "exclusive_scan_over_group"};
  llvm::StringRef name = function.getName();
  size_t length = 0;
  return name.consume_front("_ZN4sycl") && !name.consumeInteger(10, length) &&
         llvm::is_contained(Names, name.take_front(length));
}

static bool isBarrierLike(const llvm::Function &function) {
  return isBarrier(function) || isGroupFunction(function);
}

static bool isAtomic(const llvm::Function &function) {
  return function.getName().starts_with("__dpcxx_atomic_") ||
         function.getName().starts_with("__dpcxx_compare_exchange_");
}

static bool isStub(const llvm::Function &function) {
  return function.getName().starts_with(AnnotationPrefix);
}

namespace {

/// The functions in which one kind of event goes unreported: some roots and all that they call.
/// The roots get their own copies of the helpers, which still report for other callers.
class SilentFunctions {
public:
  using Predicate = bool (*)(const llvm::Function &);

  SilentFunctions(llvm::Module &module, Predicate isRoot, Predicate isEvent)
      : isRoot(isRoot), isEvent(isEvent) {
    for (llvm::Function &function : module)
      if (isRoot(function))
        silence(function);
  }

  bool contains(const llvm::Function &function) const { return silent.contains(&function); }

private:
  void silence(llvm::Function &function) {
    silent.insert(&function);
    for (llvm::CallInst *call : directCallsIn(function))
      call->setCalledOperand(silentVersionOf(*call->getCalledFunction()));
  }

  llvm::Function *silentVersionOf(llvm::Function &function) {
    if (function.isDeclaration() || isRoot(function))
      return &function;
    if (const auto [known, isNew] = versions.try_emplace(&function, &function); !isNew)
      return known->second;
    const bool reachesEvent = llvm::any_of(directCallsIn(function), [&](llvm::CallInst *call) {
      llvm::Function *callee = call->getCalledFunction();
      return isEvent(*callee) || silentVersionOf(*callee) != callee;
    });
    if (!reachesEvent)
      return &function;
    llvm::ValueToValueMapTy map;
    llvm::Function *copy = llvm::CloneFunction(&function, map);
    copy->setName("silent" + function.getName());
    copy->setLinkage(llvm::GlobalValue::InternalLinkage);
    copy->setComdat(nullptr);
    versions[&function] = copy;
    silence(*copy);
    return copy;
  }

  Predicate isRoot, isEvent;
  llvm::SmallPtrSet<const llvm::Function *, 16> silent;
  llvm::DenseMap<llvm::Function *, llvm::Function *> versions;
};

} // namespace

static void annotate(llvm::Instruction &before, llvm::StringRef event,
                     llvm::ArrayRef<llvm::Value *> arguments = {}) {
  llvm::IRBuilder<> builder(&before);
  ensureDebugLocation(builder);
  callLibrary(builder, (AnnotationPrefix + event).str(), builder.getVoidTy(), arguments);
}

/// The built-ins' enumerations begin as ITT's do, and everything above ITT's last value means that
/// value: an update, and acquire-release.
static void annotateAtomic(llvm::CallInst &call) {
  constexpr unsigned Update = 2, AcquireRelease = 3;
  llvm::IRBuilder<> builder(&call);
  const auto atMost = [&](unsigned argument, unsigned limit) {
    llvm::Value *value = call.getArgOperand(argument), *bound = builder.getInt32(limit);
    return builder.CreateSelect(builder.CreateICmpULT(value, bound), value, bound);
  };
  const bool isCompareExchange = call.getCalledFunction()->getName().contains("compare_exchange");
  llvm::Value *operation = isCompareExchange ? builder.getInt32(Update) : atMost(1, Update);
  llvm::Value *arguments[] = {call.getArgOperand(0), operation, atMost(3, AcquireRelease)};
  annotate(call, "atomic_op_start", arguments);
  annotate(*call.getNextNode(), "atomic_op_finish", arguments);
}

static void annotateKernel(llvm::Function &kernel) {
  annotate(*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), "wi_start_wrapper");
  for (llvm::BasicBlock &block : kernel)
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator()))
      annotate(*block.getTerminator(), "wi_finish_wrapper");
}

llvm::Error instrumentDeviceCode(llvm::Module &module) {
  const SilentFunctions insideGroupFunction(module, isGroupFunction, isBarrierLike);
  // A user's stub would recurse if it were told of its own atomics.
  const SilentFunctions insideStub(module, isStub, isAtomic);
  for (llvm::Function &function : module)
    for (llvm::CallInst *call : directCallsIn(function)) {
      const llvm::Function &callee = *call->getCalledFunction();
      if (isAtomic(callee) && !insideStub.contains(function)) {
        if (call->arg_size() != 5)
          return llvm::createStringError("'" + callee.getName() + "' has the wrong arguments");
        annotateAtomic(*call);
      } else if (isBarrierLike(callee) && !insideGroupFunction.contains(function)) {
        annotate(*call, "wg_barrier_wrapper");
        annotate(*call->getNextNode(), "wi_resume_wrapper");
      }
    }
  for (llvm::Function *kernel : kernelsOf(module))
    annotateKernel(*kernel);
  return llvm::Error::success();
}

} // namespace dpcxx
