// How a syntax tree that was built for one target gives code for another.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/IR/Module.h>

namespace dpcxx::frontend {

/// While it lives, code generators that are made for the tree work for another target. That must
/// lay out types as the tree's own does, since the tree remembers their sizes.
class TargetSwitch {
public:
  TargetSwitch(clang::ASTContext &, const clang::TargetInfo &);
  TargetSwitch(const TargetSwitch &) = delete;
  TargetSwitch &operator=(const TargetSwitch &) = delete;
  ~TargetSwitch();

private:
  clang::ASTContext &context;
  const clang::TargetInfo &original;
};

/// The types of functions hold the leader's default calling convention. This gives the follower's
/// module its own instead.
void restoreCallingConvention(llvm::Module &follower, const llvm::Module &leader);

/// Whether the module holds what Sema has read by the rules of the module's architecture.
bool hasAssemblyOrVaArg(const llvm::Module &);

} // namespace dpcxx::frontend
