// A module is compiled once, so a device pass that imported one would run the host's view of it.
// SYCL passes refuse C++20 modules.
#pragma once

#include <clang/Basic/TokenKinds.h>

namespace clang {
class CompilerInstance;
class Preprocessor;
class Token;
} // namespace clang

namespace dpcxx::frontend {

/// Sees each token, and stops at an import or a module declaration before Clang looks for a module.
class ModuleRefusal {
public:
  explicit ModuleRefusal(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}
  void operator()(const clang::Token &);

private:
  clang::Preprocessor &preprocessor;
  int braces = 0;
  clang::tok::TokenKind previous = clang::tok::semi;
};

/// After parsing: reports a module that came in by another way, such as `-fmodule-file`.
void refuseLoadedModules(clang::CompilerInstance &);

} // namespace dpcxx::frontend
