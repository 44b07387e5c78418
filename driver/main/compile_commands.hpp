#pragma once

#include "driver/probe/probe.hpp"

namespace dpcxx {

/// `dpcxx compile-commands BUILD [--target=T] [--output=DIR]`: writes the host's or one target's
/// view of a compilation database, in flags that stock Clang tools take.
llvm::Expected<std::string> runCompileCommands(const Arguments &, const Prefix &);

} // namespace dpcxx
