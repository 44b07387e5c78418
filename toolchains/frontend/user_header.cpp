#include "toolchains/frontend/user_header.hpp"

#include "toolchains/frontend/kernels/kernels.hpp"
#include "toolchains/frontend/lambda_numbers.hpp"
#include "toolchains/frontend/sharing/test_recorder.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// The host must register a shared variable that only the header's own kernels use, and Clang loads
/// nothing from a precompiled header unless it is referred to or marked as used.
class SharedVariableMarker : public ASTConsumer, DynamicRecursiveASTVisitor {
  void HandleTranslationUnit(ASTContext &context) override {
    ShouldVisitTemplateInstantiations = true;
    TraverseAST(context);
  }
  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitVarDecl(VarDecl *variable) override {
    if (!variable->isTemplated() && variable->isThisDeclarationADefinition() &&
        isSharedVariable(*variable))
      variable->addAttr(UsedAttr::CreateImplicit(variable->getASTContext()));
    return true;
  }
};

class UserHeaderAction : public GeneratePCHAction {
public:
  UserHeaderAction(Side side, TargetTests &tests) : side(side), tests(tests) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef file) override {
    std::unique_ptr<ASTConsumer> writer = GeneratePCHAction::CreateASTConsumer(compiler, file);
    if (!writer || side == Side::Plain)
      return writer;
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<LambdaNumbers>());
    if (side == Side::Host)
      consumers.push_back(std::make_unique<SharedVariableMarker>());
    consumers.push_back(std::move(writer));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    const TestRecorder *recorder =
        side == Side::Plain ? nullptr : enableSycl(getCompilerInstance());
    GeneratePCHAction::ExecuteAction();
    if (recorder)
      tests = recorder->tests();
  }

  Side side;
  TargetTests &tests;
};

} // namespace

std::unique_ptr<FrontendAction> createUserHeaderAction(Side side, TargetTests &tests) {
  return std::make_unique<UserHeaderAction>(side, tests);
}

} // namespace dpcxx::frontend
