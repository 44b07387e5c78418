#pragma once

#include "toolchains/frontend/header_cache/entry.hpp"

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace dpcxx::frontend {

/// Precompiles <sycl/sycl.hpp> with exactly these flags, and fills in the manifest but for its
/// macros. Returns Clang's precompiled header.
llvm::Expected<std::string> precompileSyclHeader(const clang::CompilerInvocation &, Manifest &);

} // namespace dpcxx::frontend
