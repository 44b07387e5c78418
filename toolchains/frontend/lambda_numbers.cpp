#include "toolchains/frontend/lambda_numbers.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/MangleNumberingContext.h>
#include <clang/Sema/ScopeInfo.h>
#include <clang/Sema/Sema.h>

namespace dpcxx::frontend {

using namespace clang;

/// The body and the default arguments of an instance share their numbers, and each is instantiated
/// when it is needed.
static bool mayGainLambdas(const DeclContext &scope) {
  const auto *function = dyn_cast<FunctionDecl>(&scope);
  return function
             ? function->isTemplateInstantiation() &&
                   llvm::any_of(function->parameters(), std::mem_fn(&ParmVarDecl::hasDefaultArg))
             : scope.isFileContext() || scope.isRecord();
}

/// Null unless the type is that of a lambda that this compiler made directly in such a scope.
static CXXRecordDecl *lambdaInOpenScope(const Type &type) {
  const auto *tag = dyn_cast<RecordType>(&type);
  auto *record =
      tag && tag->isCanonicalUnqualified() ? dyn_cast<CXXRecordDecl>(tag->getDecl()) : nullptr;
  if (!record || record->isFromASTFile() || !record->isLambda())
    return nullptr;
  return mayGainLambdas(*record->getDeclContext()->getRedeclContext()) ? record : nullptr;
}

void LambdaNumbers::update(ASTContext &context) {
  for (; nextType < context.getTypes().size(); ++nextType)
    if (CXXRecordDecl *lambda = lambdaInOpenScope(*context.getTypes()[nextType]))
      awaitingNumber.push_back(lambda);
  llvm::erase_if(awaitingNumber, [&](CXXRecordDecl *lambda) {
    CXXRecordDecl::LambdaNumbering numbering = lambda->getLambdaNumbering();
    if (numbering.ManglingNumber == 0)
      return false;
    if (!numbering.ContextDecl)
      inOpenScopes.push_back(lambda);
    // Only the lambdas that plain C++ leaves unnumbered have this mark.
    if (numbering.HasKnownInternalLinkage && !lambda->getDeclContext()->isFunctionOrMethod()) {
      numbering.ManglingNumber = 0;
      lambda->setLambdaNumbering(numbering);
    }
    return true;
  });
}

void LambdaNumbers::update(Sema &sema) {
  // A template may be instantiated with a lambda's local class before the lambda has a type.
  for (const sema::FunctionScopeInfo *scope : sema.FunctionScopes)
    if (const auto *open = dyn_cast<sema::LambdaScopeInfo>(scope); open && open->Lambda)
      sema.getASTContext().getCanonicalTagType(open->Lambda);
  update(sema.getASTContext());
}

void LambdaNumbers::countAgain(const CXXRecordDecl &lambda) {
  MangleNumberingContext &numbers =
      lambda.getASTContext().getManglingNumberContext(lambda.getDeclContext());
  // A precompiled header drops the lambdas that nothing refers to, which leaves gaps.
  while (numbers.getManglingNumber(lambda.getLambdaCallOperator()) <
         lambda.getLambdaManglingNumber())
    continue;
  numbers.getDeviceManglingNumber(lambda.getLambdaCallOperator());
}

} // namespace dpcxx::frontend
