#pragma once

#include "driver/main/terminal.hpp"

namespace dpcxx::program {

using Arguments = std::vector<std::string>;

/// `dpcxx cache [show|clear]`.
void runCacheCommand(const Arguments &, Terminal &);
/// `dpcxx compile-commands BUILD [--target=T] [--output=DIR]`.
void runCompileCommands(const Arguments &, Terminal &);
/// `dpcxx kernels [--json] ARGUMENTS...`: the kernels of the sources, as a table or as JSON.
void runKernelsCommand(Arguments, Terminal &);
/// What dpcxx does when it is called as clang-scan-deps.
void runModuleScan(const Arguments &, Terminal &);

} // namespace dpcxx::program
