// The built-ins that let one set of SYCL headers serve every target.
#include "support/files.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Transforms/Utils/Local.h>

namespace dpcxx {

/// The hint counts too, because a kernel that keeps it is refused large launches.
static bool isTrait(const llvm::Function &function) {
  return function.isDeclaration() && (function.getName().starts_with("__dpcxx_target_") ||
                                      function.getName() == "__dpcxx_fits_in_int");
}

/// The constant or argument that the function returns, if it does nothing else.
static llvm::Value *soleResultOf(llvm::Function &function) {
  auto *exit = llvm::dyn_cast<llvm::ReturnInst>(&function.getEntryBlock().front());
  llvm::Value *result = exit ? exit->getReturnValue() : nullptr;
  return llvm::isa_and_nonnull<llvm::ConstantInt, llvm::Argument>(result) ? result : nullptr;
}

llvm::Error foldTargetTraits(llvm::Module &module, llvm::StringRef libraryPath) {
  const auto traits =
      llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(module, isTrait)));
  if (traits.empty())
    return llvm::Error::success();
  auto buffer = readFile(libraryPath);
  if (!buffer)
    return buffer.takeError();
  // In the module's context, the library's types and metadata kinds would reach the images.
  llvm::LLVMContext context;
  auto library = llvm::getLazyBitcodeModule(**buffer, context);
  if (!library)
    return llvm::createFileError(libraryPath, library.takeError());

  llvm::SetVector<llvm::Function *> callers;
  for (llvm::Function *trait : traits) {
    llvm::Function *definition = (*library)->getFunction(trait->getName());
    if (!definition || definition->isDeclaration())
      return llvm::createStringError("the device library '" + libraryPath + "' lacks '" +
                                     trait->getName() + "'");
    if (llvm::Error error = definition->materialize())
      return llvm::createFileError(libraryPath, std::move(error));
    const llvm::Value *result = soleResultOf(*definition);
    if (!result)
      continue;
    for (llvm::User *user : llvm::to_vector(trait->users())) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call || call->getCalledFunction() != trait)
        continue;
      if (const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(result)) {
        call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), constant->getZExtValue()));
        callers.insert(call->getFunction());
      } else {
        call->replaceAllUsesWith(
            call->getArgOperand(llvm::cast<llvm::Argument>(result)->getArgNo()));
      }
      call->eraseFromParent();
    }
  }
  for (llvm::Function *caller : callers)
    llvm::removeUnreachableBlocks(*caller);
  return llvm::Error::success();
}

llvm::Error lowerLaunchQueries(llvm::Module &image) {
  constexpr llvm::StringLiteral Builtin = "__dpcxx_launch_info";
  auto calls = exposeBuiltinCalls(image, Builtin, [](const llvm::CallInst &) { return true; });
  if (!calls)
    return calls.takeError();
  for (llvm::CallInst *call : *calls) {
    if (!isKernel(*call->getFunction()))
      return llvm::createStringError(
          "a function that is called through a pointer asks for its nd_item");
    call->replaceAllUsesWith(call->getFunction()->getArg(1));
    call->eraseFromParent();
  }
  eraseIfUnused(image.getFunction(Builtin));
  return llvm::Error::success();
}

} // namespace dpcxx
