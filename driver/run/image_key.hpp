#pragma once

#include "phases/graph/command.hpp"

namespace dpcxx {

/// A hash of all that a per-image command's result depends on: its words, the image's `inputs`, and
/// the state of its installed files and of the `driver` and LLVM that run steps. Nothing if some of
/// that is unknown.
std::optional<std::string> imageKey(const Command &, llvm::ArrayRef<llvm::StringRef> inputs,
                                    const std::string &driver);

} // namespace dpcxx
