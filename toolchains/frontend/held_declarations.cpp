#include "toolchains/frontend/held_declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

namespace dpcxx::frontend {

using namespace clang;

bool HeldDeclarations::HandleTopLevelDecl(DeclGroupRef group) {
  calls.emplace_back(Call::TopLevel, group);
  return true;
}

void HeldDeclarations::HandleCXXStaticMemberVarInstantiation(VarDecl *variable) {
  calls.emplace_back(Call::StaticMember, variable);
}

void HeldDeclarations::HandleInlineFunctionDefinition(FunctionDecl *function) {
  calls.emplace_back(Call::InlineFunction, function);
}

void HeldDeclarations::HandleVTable(CXXRecordDecl *record) {
  calls.emplace_back(Call::VTable, record);
}

/// A dynamic initialiser takes its turn when it is handed over, so it cannot come first.
static bool waitsForUse(const Decl &declaration) {
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  const auto *variable = dyn_cast<VarDecl>(&declaration);
  return (function ? function->doesThisDeclarationHaveABody()
                   : variable && variable->isThisDeclarationADefinition() && variable->hasInit() &&
                         variable->hasConstantInitialization()) &&
         !declaration.getASTContext().DeclMustBeEmitted(&declaration);
}

static void offerDefinitions(Decl &declaration, ASTConsumer &generator) {
  if (declaration.isTemplated())
    return;
  if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration))
    for (Decl *member : cast<DeclContext>(declaration).noload_decls())
      offerDefinitions(*member, generator);
  else if (waitsForUse(declaration))
    generator.HandleTopLevelDecl(DeclGroupRef(&declaration));
}

void HeldDeclarations::releaseTo(ASTConsumer &generator) {
  for (auto &[call, group] : calls)
    for (Decl *declaration : group)
      offerDefinitions(*declaration, generator);
  for (auto [call, group] : std::exchange(calls, {}))
    switch (call) {
    case Call::TopLevel:
      generator.HandleTopLevelDecl(group);
      break;
    case Call::StaticMember:
      generator.HandleCXXStaticMemberVarInstantiation(cast<VarDecl>(group.getSingleDecl()));
      break;
    case Call::InlineFunction:
      generator.HandleInlineFunctionDefinition(cast<FunctionDecl>(group.getSingleDecl()));
      break;
    case Call::VTable:
      generator.HandleVTable(cast<CXXRecordDecl>(group.getSingleDecl()));
      break;
    }
}

} // namespace dpcxx::frontend
