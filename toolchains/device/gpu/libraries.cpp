#include "toolchains/device/gpu/libraries.hpp"

#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace dpcxx::gpu {

static bool hasInstruction(const llvm::Instruction &instruction) {
  namespace id = llvm::Intrinsic;
  constexpr id::ID Native[] = {id::ceil,      id::copysign,   id::fabs,   id::floor,
                               id::fma,       id::maximumnum, id::maxnum, id::minimumnum,
                               id::minnum,    id::nearbyint,  id::rint,   id::round,
                               id::roundeven, id::sqrt,       id::trunc};
  const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic && llvm::is_contained(Native, intrinsic->getIntrinsicID());
}

llvm::Error linkOwnLibrary(llvm::Module &module, llvm::StringRef path) {
  // The library's complex functions use math intrinsics themselves.
  for (int round = 0; round < 2; ++round) {
    lowerMathToLibraryCalls(module, hasInstruction);
    if (llvm::Error error = linkLibrary(module, path))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error linkVendorLibrary(llvm::Module &module, llvm::StringRef path, llvm::StringRef prefix) {
  const bool isNeeded = llvm::any_of(module, [&](const llvm::Function &function) {
    return function.isDeclaration() && function.getName().starts_with(prefix);
  });
  return isNeeded ? linkLibrary(module, path) : llvm::Error::success();
}

void answerSetting(llvm::Module &module, llvm::StringRef name,
                   llvm::function_ref<uint64_t(const llvm::Instruction &)> answer) {
  llvm::GlobalValue *setting = module.getNamedValue(name);
  if (!setting)
    return;
  llvm::SetVector<llvm::Function *> askers;
  // Simplifying one query may delete another.
  for (const llvm::WeakVH &user : llvm::to_vector_of<llvm::WeakVH>(setting->users())) {
    if (!llvm::isa_and_nonnull<llvm::CallInst, llvm::LoadInst>(user))
      continue;
    auto *query = llvm::cast<llvm::Instruction>(user);
    askers.insert(query->getFunction());
    llvm::replaceAndRecursivelySimplify(query,
                                        llvm::ConstantInt::get(query->getType(), answer(*query)));
    if (user)
      query->eraseFromParent();
  }
  for (llvm::Function *function : askers)
    llvm::removeUnreachableBlocks(*function);
}

llvm::Error checkNothingIsUndefined(const llvm::Module &module, llvm::StringRef vendor,
                                    llvm::ArrayRef<llvm::StringRef> suppliedByDriver) {
  for (const llvm::Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty() &&
        !llvm::is_contained(suppliedByDriver, function.getName()))
      return llvm::createStringError("device code calls '" + llvm::demangle(function.getName()) +
                                     "', which " + vendor + " GPUs do not have");
  return llvm::Error::success();
}

} // namespace dpcxx::gpu
