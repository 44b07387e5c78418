// Starting a compiler from a stack of layers.
#pragma once

#include "toolchains/frontend/header_cache/layer.hpp"

#include <clang/Basic/SourceLocation.h>

namespace clang {
class CompilerInstance;
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

class Session;

/// Makes `action` go on where the last of the layers ended, and leave out the first `skippedBytes`
/// of its source. The session must not have run yet, and the layers must outlive it.
std::unique_ptr<clang::FrontendAction>
startFromLayers(Session &, llvm::ArrayRef<Layer>, unsigned skippedBytes,
                std::unique_ptr<clang::FrontendAction> action);

/// The index of the layer that a location was loaded from.
size_t layerOf(const clang::CompilerInstance &, clang::SourceLocation loaded);

} // namespace dpcxx::frontend
