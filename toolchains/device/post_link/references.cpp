#include "toolchains/device/post_link/references.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstIterator.h>

namespace dpcxx {

static void collect(llvm::User &user, llvm::Instruction *site,
                    llvm::SmallPtrSetImpl<llvm::Constant *> &seen, std::vector<Reference> &found) {
  for (llvm::Value *operand : user.operands()) {
    auto *constant = llvm::dyn_cast<llvm::Constant>(operand);
    if (!constant || llvm::isa<llvm::ConstantData>(constant) || !seen.insert(constant).second)
      continue;
    if (auto *global = llvm::dyn_cast<llvm::GlobalValue>(constant))
      found.push_back({global, site});
    else
      collect(*constant, site, seen, found);
  }
}

std::vector<Reference> referencesOf(llvm::GlobalValue &definition) {
  llvm::SmallPtrSet<llvm::Constant *, 16> seen;
  std::vector<Reference> found;
  // A variable's operand is its initial value, and a function's is its personality routine.
  collect(definition, nullptr, seen, found);
  if (auto *function = llvm::dyn_cast<llvm::Function>(&definition))
    for (llvm::Instruction &instruction : llvm::instructions(*function))
      collect(instruction, &instruction, seen, found);
  return found;
}

} // namespace dpcxx
