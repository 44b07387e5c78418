// A variable is replaced by a part of the closure if one copy from that part fills all of it, and
// every other use of its address is a read. The kernel never writes its closure, so a read after
// the copy finds the same bytes in both, and a read before it was undefined. The address does not
// escape, so nothing can tell that the two are now one object.
#include "toolchains/targets/nvptx/passes/closure_copies.hpp"

#include "toolchains/targets/nvptx/passes/entry_points.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx::nvptx {

/// Whether all uses of `address` but `initialization` only read through it.
static bool isOnlyRead(const llvm::Value &address, const llvm::MemCpyInst &initialization) {
  return llvm::all_of(address.users(), [&](const llvm::User *user) {
    if (llvm::isa<llvm::GetElementPtrInst>(user))
      return isOnlyRead(*user, initialization);
    if (const auto *copy = llvm::dyn_cast<llvm::MemCpyInst>(user))
      return copy == &initialization || copy->getRawDest() != &address;
    const auto *load = llvm::dyn_cast<llvm::LoadInst>(user);
    return (load && load->isSimple()) || llvm::isa<llvm::LifetimeIntrinsic>(user);
  });
}

static bool replaceByClosure(llvm::MemCpyInst &copy, llvm::Argument &closure) {
  const llvm::DataLayout &layout = copy.getDataLayout();
  auto *variable = llvm::dyn_cast<llvm::AllocaInst>(copy.getRawDest());
  const auto *length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  int64_t offset = 0;
  if (!variable || !length || copy.isVolatile() ||
      llvm::GetPointerBaseWithConstantOffset(copy.getRawSource(), offset, layout) != &closure ||
      variable->getAllocationSize(layout) != llvm::TypeSize::getFixed(length->getZExtValue()) ||
      variable->getAlign() > llvm::commonAlignment(closure.getParamAlign().valueOrOne(), offset) ||
      !isOnlyRead(*variable, copy))
    return false;
  copy.eraseFromParent();
  for (llvm::User *user : llvm::make_early_inc_range(variable->users()))
    if (auto *lifetime = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user))
      lifetime->eraseFromParent();
  llvm::BasicBlock &entry = closure.getParent()->getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  variable->replaceAllUsesWith(builder.CreateInBoundsPtrAdd(&closure, builder.getInt64(offset)));
  variable->eraseFromParent();
  return true;
}

void readClosureInPlace(llvm::Function &kernel) {
  llvm::Argument &closure = *kernel.getArg(Closure);
  if (!closure.onlyReadsMemory())
    return;
  std::vector<llvm::MemCpyInst *> copies;
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    if (auto *copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction))
      copies.push_back(copy);
  // Each round reaches the copies of the last round's copies.
  while (std::erase_if(copies, [&](auto *copy) { return replaceByClosure(*copy, closure); }) != 0) {
  }
}

} // namespace dpcxx::nvptx
