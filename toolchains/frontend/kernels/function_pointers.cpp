// A pointer that is valid in a kernel was made by that kernel's own code, or is in a constant that
// it uses. So a call can reach only the functions of its type whose address that code takes, and
// the optimiser keeps just one of them where the pointer is known.
//
// A function's number is a hash of its name with the top bit set. So it is the same in every file,
// and is no address of the host's: a pointer from elsewhere matches no choice, and the call traps.
// It is even, since an odd pointer to a member function means a virtual one.
#include "toolchains/frontend/kernels/function_pointers.hpp"

#include "toolchains/frontend/kernels/canonical_form.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace dpcxx::frontend {
namespace {

using llvm::CallInst;
using llvm::Function;
using FunctionSet = llvm::SetVector<Function *>;

llvm::ConstantInt *numberOf(const Function &function) {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(function.getContext()),
                                (programWideHash(function) | uint64_t(1) << 63) & ~uint64_t(1));
}

/// Whether the value only goes into one of LLVM's own lists, such as `llvm.used`.
bool isBookkeeping(const llvm::User &user) {
  if (const auto *variable = dyn_cast<llvm::GlobalVariable>(&user))
    return variable->getName().starts_with("llvm.");
  return isa<llvm::GlobalValue>(user) ||
         (isa<llvm::Constant>(user) &&
          llvm::all_of(user.users(), [](const llvm::User *next) { return isBookkeeping(*next); }));
}

bool takesAddress(const llvm::Use &use) {
  const auto *call = dyn_cast<llvm::CallBase>(use.getUser());
  return !(call && call->isCallee(&use)) && !isBookkeeping(*use.getUser());
}

/// Unoptimised code loads every variable anew, so only a virtual call reads its callee through the
/// very value that it passes as an argument.
bool isVirtual(const CallInst &call) {
  const auto *slot = dyn_cast<llvm::LoadInst>(call.getCalledOperand());
  const auto *table =
      slot ? dyn_cast<llvm::LoadInst>(slot->getPointerOperand()->stripInBoundsConstantOffsets())
           : nullptr;
  return table && llvm::is_contained(call.args(), table->getPointerOperand());
}

bool callsDirectly(const Function &from, const Function &to,
                   llvm::DenseSet<const Function *> &visited) {
  return &from == &to ||
         (visited.insert(&from).second &&
          llvm::any_of(llvm::instructions(from), [&](const llvm::Instruction &instruction) {
            const auto *call = dyn_cast<CallInst>(&instruction);
            const Function *callee = call ? call->getCalledFunction() : nullptr;
            return callee && callsDirectly(*callee, to, visited);
          }));
}

/// Device code never recurses, so a function that leads to the call is not its target. Without
/// this, one `std::visit` inside another would seem to.
bool mayReach(const CallInst &call, const Function &target) {
  llvm::DenseSet<const Function *> visited;
  return call.getFunctionType() == target.getFunctionType() &&
         !callsDirectly(target, *call.getFunction(), visited);
}

void findTargets(Function &root, const FunctionSet &addressed,
                 llvm::MapVector<CallInst *, FunctionSet> &targets) {
  GlobalSet reached;
  addReachable(root, reached);
  llvm::SmallVector<Function *> candidates;
  llvm::SmallVector<CallInst *> calls;
  for (llvm::GlobalValue *global : reached)
    if (auto *function = dyn_cast<Function>(global)) {
      if (addressed.contains(function))
        candidates.push_back(function);
      for (llvm::Instruction &instruction : llvm::instructions(*function))
        if (auto *call = dyn_cast<CallInst>(&instruction);
            call && call->isIndirectCall() && !isVirtual(*call))
          calls.push_back(call);
    }
  for (CallInst *call : calls)
    for (Function *candidate : candidates)
      if (mayReach(*call, *candidate))
        targets[call].insert(candidate);
}

void replaceByChoice(CallInst &call, const FunctionSet &targets) {
  llvm::BasicBlock *before = call.getParent(), *after = before->splitBasicBlock(&call);
  const auto newBlock = [&] {
    return llvm::BasicBlock::Create(call.getContext(), "", before->getParent(), after);
  };
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::SwitchInst *choice = builder.CreateSwitch(
      builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), newBlock());
  builder.SetInsertPoint(choice->getDefaultDest());
  builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
  builder.CreateUnreachable();

  llvm::PHINode *result =
      call.use_empty() ? nullptr
                       : llvm::PHINode::Create(call.getType(), targets.size(), "", after->begin());
  for (Function *target : targets) {
    builder.SetInsertPoint(newBlock());
    choice->addCase(numberOf(*target), builder.GetInsertBlock());
    auto *direct = cast<CallInst>(builder.Insert(call.clone()));
    direct->setCalledFunction(target);
    direct->setCallingConv(target->getCallingConv());
    builder.CreateBr(after);
    if (result)
      result->addIncoming(direct, builder.GetInsertBlock());
  }
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

void resolveFunctionPointers(llvm::Module &module, llvm::ArrayRef<Function *> roots) {
  FunctionSet addressed;
  for (Function &function : module)
    if (llvm::any_of(function.uses(), takesAddress))
      addressed.insert(&function);
  if (addressed.empty())
    return;

  llvm::MapVector<CallInst *, FunctionSet> targets;
  for (Function *root : roots)
    findTargets(*root, addressed, targets);
  for (const auto &[call, reachable] : targets)
    replaceByChoice(*call, reachable);
  for (Function *function : addressed)
    function->replaceUsesWithIf(
        llvm::ConstantExpr::getIntToPtr(numberOf(*function), function->getType()), takesAddress);
}

} // namespace dpcxx::frontend
