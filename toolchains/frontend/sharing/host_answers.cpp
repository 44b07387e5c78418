#include "toolchains/frontend/sharing/host_answers.hpp"

#include "toolchains/frontend/sharing/retarget.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// Clang has no setter for it.
struct AtomicAccess : TargetInfo {
  static constexpr auto InlineWidth = &AtomicAccess::MaxAtomicInlineWidth;
};

class AnsweringAction : public WrapperFrontendAction {
public:
  /// Only borrows the action.
  explicit AnsweringAction(FrontendAction &action)
      : WrapperFrontendAction(std::unique_ptr<FrontendAction>(&action)) {}
  AnsweringAction(const AnsweringAction &) = delete;
  AnsweringAction &operator=(const AnsweringAction &) = delete;
  ~AnsweringAction() override { std::ignore = WrappedAction.release(); }

private:
  bool BeginInvocation(CompilerInstance &compiler) override {
    if (const TargetInfo *host = compiler.getAuxTarget())
      compiler.getTarget().*AtomicAccess::InlineWidth = host->*AtomicAccess::InlineWidth;
    return WrapperFrontendAction::BeginInvocation(compiler);
  }

  /// The tree builds the type once, on the first request.
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef file) override {
    if (compiler.hasASTContext() && compiler.getAuxTarget()) {
      const TargetSwitch asHost(compiler.getASTContext(), *compiler.getAuxTarget());
      compiler.getASTContext().getBuiltinVaListDecl();
    }
    return WrapperFrontendAction::CreateASTConsumer(compiler, file);
  }
};

} // namespace

bool executeWithHostAnswers(CompilerInstance &compiler, FrontendAction &action) {
  if (!compiler.getLangOpts().SYCLIsDevice || compiler.getFrontendOpts().AuxTriple.empty())
    return compiler.ExecuteAction(action);
  AnsweringAction answering(action);
  return compiler.ExecuteAction(answering);
}

} // namespace dpcxx::frontend
