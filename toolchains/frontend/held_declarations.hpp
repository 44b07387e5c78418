// Clang generates a function once it is both used and defined, and calls it with or without a
// landing pad according to whether it has been generated yet. A precompiled header moves the time
// at which a template is defined, and so would change the code. The host pass therefore generates
// nothing until the end of the file, and then first hands over all that is generated only on use.
// What is left of the order is that of the uses, which the source alone decides.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclGroup.h>

#include <vector>

namespace dpcxx::frontend {

/// Keeps the calls that the parser makes to a code generator.
class HeldDeclarations : public clang::ASTConsumer {
public:
  bool HandleTopLevelDecl(clang::DeclGroupRef) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *) override;
  void HandleInlineFunctionDefinition(clang::FunctionDecl *) override;
  void HandleVTable(clang::CXXRecordDecl *) override;

  void releaseTo(clang::ASTConsumer &generator);

private:
  enum class Call { TopLevel, StaticMember, InlineFunction, VTable };
  std::vector<std::pair<Call, clang::DeclGroupRef>> calls;
};

} // namespace dpcxx::frontend
