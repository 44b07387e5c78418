// Clang numbers the lambdas of a scope for their mangled names. Under SYCL it also numbers those of
// a namespace that plain C++ leaves unnumbered, but it starts anew in each block of the namespace
// and after a precompiled header. Two lambdas then share a name, and one runs for both.
#pragma once

#include <clang/AST/ASTConsumer.h>

#include <vector>

namespace clang {
class CXXRecordDecl;
class Sema;
} // namespace clang

namespace dpcxx::frontend {

/// Takes those numbers away again, so that the mangler makes the names unique as in plain C++.
class LambdaNumbers : public clang::ASTConsumer {
public:
  /// Looks at the lambdas made since the last call. Must precede any mangling of them.
  void update(clang::ASTContext &);
  /// The same while the file is still being parsed.
  void update(clang::Sema &);
  void HandleTranslationUnit(clang::ASTContext &context) override { update(context); }

  /// Those that took a number from a scope where later code may take more.
  std::vector<const clang::CXXRecordDecl *> inOpenScopes;
  /// Makes the scope of one of them, which was loaded, count it as it did when it was parsed.
  static void countAgain(const clang::CXXRecordDecl &lambda);

private:
  size_t nextType = 0;
  std::vector<clang::CXXRecordDecl *> awaitingNumber;
};

} // namespace dpcxx::frontend
