#include "toolchains/targets/cpu/passes/read_only_copies.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {

/// Null unless the use is an argument of a function whose code is known.
static Argument *parameterFor(const Use &use) {
  const auto *call = dyn_cast<CallInst>(use.getUser());
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && !callee->isInterposable() &&
                 use.getOperandNo() < callee->arg_size()
             ? callee->getArg(use.getOperandNo())
             : nullptr;
}

/// The copy that fills the variable, if nothing else writes it or can tell its address.
static MemCpyInst *onlyWriteOf(AllocaInst &variable) {
  MemCpyInst *write = nullptr;
  SetVector<Value *> pointers;
  pointers.insert(&variable);
  for (size_t i = 0; i < pointers.size(); ++i)
    for (const Use &use : pointers[i]->uses()) {
      User *user = use.getUser();
      auto *copy = dyn_cast<MemCpyInst>(user);
      if (isa<GetElementPtrInst>(user))
        pointers.insert(user);
      else if (Argument *parameter = parameterFor(use))
        pointers.insert(parameter);
      else if (copy && use.getOperandNo() == 0 && use == &variable && !write)
        write = copy;
      else if (!isa<LoadInst, LifetimeIntrinsic>(user) && !(copy && use.getOperandNo() == 1))
        return nullptr;
    }
  return write;
}

static bool dropIfReadOnly(AllocaInst &variable) {
  MemCpyInst *copy = onlyWriteOf(variable);
  if (!copy || copy->isVolatile())
    return false;
  const DataLayout &layout = variable.getDataLayout();
  int64_t offset = 0;
  auto *closure =
      dyn_cast<Argument>(GetPointerBaseWithConstantOffset(copy->getRawSource(), offset, layout));
  if (!closure || closure->getArgNo() != 0 || offset < 0 ||
      offset + *variable.getAllocationSize(layout) > closure->getDereferenceableBytes())
    return false;

  // The variable may have been aligned more than its type needs.
  const Align known = commonAlignment(closure->getParamAlign().valueOrOne(), offset);
  if (known < variable.getAlign())
    return false;
  copy->eraseFromParent();
  for (User *user : make_early_inc_range(variable.users()))
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
      marker->eraseFromParent();
  IRBuilder<> builder(&variable);
  variable.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(closure, builder.getInt64(offset)));
  variable.eraseFromParent();
  return true;
}

void dropReadOnlyCopies(Function &kernel) {
  // A copy of a copy goes in the next round.
  for (bool changed = true; std::exchange(changed, false);)
    for (Instruction *instruction : to_vector(make_pointer_range(make_filter_range(
             kernel.getEntryBlock(), [](Instruction &each) { return isa<AllocaInst>(each); }))))
      changed |= dropIfReadOnly(*cast<AllocaInst>(instruction));
}

} // namespace dpcxx::cpu
