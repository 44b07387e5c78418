#pragma once

#include <llvm/Option/OptTable.h>

namespace dpcxx::options {

enum Id {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "options.inc"
#undef OPTION
};

const llvm::opt::OptTable &table();

/// The closest option of ours or of Clang's; empty if none is close.
std::string nearestOption(llvm::StringRef misspelt);

} // namespace dpcxx::options
