#include "toolchains/targets/cpu/passes/read_only_copies.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {

/// The copy that fills the variable, if nothing else writes it or can tell its address.
static MemCpyInst *onlyWriteOf(AllocaInst &variable) {
  MemCpyInst *write = nullptr;
  for (SmallVector<Value *> pointers = {&variable}; !pointers.empty();)
    for (const Use &use : pointers.pop_back_val()->uses()) {
      User *user = use.getUser();
      auto *copy = dyn_cast<MemCpyInst>(user);
      if (isa<GetElementPtrInst>(user))
        pointers.push_back(user);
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
