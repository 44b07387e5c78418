// A precompiled header that the build asks for.
#pragma once

#include "toolchains/frontend/pass.hpp"

namespace dpcxx::frontend {

/// One pass's part of it, in a SYCL build.
struct UserHeader {
  llvm::StringRef precompiled;
  TargetTests tests;
  void fields(auto &message) { message(precompiled, tests); }
};

/// Writes Clang's own precompiled header, and fills in `tests` in a device pass.
std::unique_ptr<clang::FrontendAction> createUserHeaderAction(Side, TargetTests &tests);

} // namespace dpcxx::frontend
