#pragma once

#include "toolchains/frontend/header_cache/layer.hpp"

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace dpcxx::frontend {

/// Starts the name of the file that holds a layer's directives.
inline constexpr llvm::StringLiteral LayerFileName = "<header cache";

/// Compiles `directives` on top of the layers `below`, as a file in `folder`, and fills in the
/// manifest. Returns the precompiled header, or nothing if the manifest has a refusal. The instance
/// layer is the one that adds no directives to others. Unless it `keepsWarnings`, any refuses it.
std::string precompile(const clang::CompilerInvocation &, llvm::ArrayRef<Layer> below,
                       llvm::StringRef folder, llvm::StringRef directives, bool keepsWarnings,
                       Manifest &);

} // namespace dpcxx::frontend
