#include "toolchains/frontend/kernels/work_group_statics.hpp"

#include "toolchains/frontend/kernels/canonical_form.hpp"
#include "toolchains/frontend/kernels/identity.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/CodeGen/CodeGenABITypes.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace dpcxx::frontend {
namespace {

class Placer {
public:
  Placer(clang::ASTContext &context, clang::CodeGenerator &generator)
      : context(context), generator(generator), module(*generator.GetModule()) {}

  void run(const clang::ClassTemplateDecl &pattern) {
    for (const clang::ClassTemplateSpecializationDecl *instance : pattern.specializations())
      if (instance->isCompleteDefinition() && !instance->isInvalidDecl())
        types.insert(clang::CodeGen::convertTypeForMemory(generator.CGM(),
                                                          context.getCanonicalTagType(instance)));
    if (types.empty())
      return;
    for (llvm::GlobalVariable &global : module.globals())
      if (isStatic(global.getValueType()))
        place(global, global.getValueType(), global.getAlign().valueOrOne(),
              programWideHash(global));
    for (llvm::Function &function : module)
      placeAutomatic(function);
  }

private:
  bool isStatic(llvm::Type *type) const {
    return type->isArrayTy() ? isStatic(type->getArrayElementType()) : types.contains(type);
  }

  bool holdsStatic(llvm::Type *type) const {
    return types.contains(type) ||
           llvm::any_of(type->subtypes(), [&](llvm::Type *part) { return holdsStatic(part); });
  }

  void placeAutomatic(llvm::Function &function) {
    llvm::SmallVector<llvm::AllocaInst *> variables;
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *variable = dyn_cast<llvm::AllocaInst>(&instruction);
          variable && holdsStatic(variable->getAllocatedType()))
        variables.push_back(variable);
    for (const auto &[index, variable] : llvm::enumerate(variables)) {
      if (!isStatic(variable->getAllocatedType())) {
        const clang::Decl *owner = generator.GetDeclForMangledName(function.getName());
        return reportError(context.getDiagnostics(),
                           owner ? owner->getLocation() : clang::SourceLocation(),
                           "a work_group_static that is a member of a class must be static");
      }
      place(*variable, variable->getAllocatedType(), variable->getAlign(),
            programWideHash(function) + index);
      variable->eraseFromParent();
    }
  }

  void place(llvm::Value &variable, llvm::Type *type, llvm::Align alignment, uint64_t name) {
    if (auto *constant = dyn_cast<llvm::Constant>(&variable))
      llvm::convertUsersOfConstantsToInstructions(constant);
    llvm::DenseMap<llvm::Function *, llvm::Value *> blocks;
    for (llvm::Use &use : llvm::make_early_inc_range(variable.uses())) {
      auto *user = dyn_cast<llvm::Instruction>(use.getUser());
      if (!user)
        continue;
      if (user->isLifetimeStartOrEnd()) {
        user->eraseFromParent();
        continue;
      }
      llvm::Value *&block = blocks[user->getFunction()];
      if (!block)
        block = allocate(*user->getFunction(), type, alignment, name);
      if (isa<llvm::AddrSpaceCastInst>(user) && user->getType() == block->getType()) {
        user->replaceAllUsesWith(block);
        user->eraseFromParent();
      } else {
        assert(use->getType() == block->getType() && "Clang uses variables by generic pointers");
        use.set(block);
      }
    }
  }

  llvm::Value *allocate(llvm::Function &function, llvm::Type *type, llvm::Align alignment,
                        uint64_t name) {
    llvm::BasicBlock &entry = function.getEntryBlock();
    llvm::IRBuilder<> builder(&entry, entry.begin());
    llvm::Type *word = builder.getInt64Ty();
    llvm::FunctionCallee builtin = module.getOrInsertFunction(
        "__dpcxx_local_allocate",
        builder.getPtrTy(context.getTargetAddressSpace(clang::LangAS::Default)), word, word, word);
    llvm::CallInst *call = builder.CreateCall(
        builtin, {builder.getInt64(module.getDataLayout().getTypeAllocSize(type)),
                  builder.getInt64(alignment.value()), builder.getInt64(name | uint64_t(1) << 63)});
    call->setCallingConv(cast<llvm::Function>(builtin.getCallee())->getCallingConv());
    return call;
  }

  clang::ASTContext &context;
  clang::CodeGenerator &generator;
  llvm::Module &module;
  llvm::DenseSet<llvm::Type *> types;
};

} // namespace

void placeWorkGroupStatics(clang::ASTContext &context, clang::CodeGenerator &generator) {
  if (const auto *pattern = dyn_cast_or_null<clang::ClassTemplateDecl>(
          lookUp(context, {"sycl", "ext", "oneapi", "experimental", "work_group_static"})))
    Placer(context, generator).run(*pattern);
}

} // namespace dpcxx::frontend
