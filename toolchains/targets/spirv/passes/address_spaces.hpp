#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::spirv {

/// `__dpcxx_is_local` and its kin begin with this.
inline constexpr llvm::StringRef AddressSpaceQuery = "__dpcxx_is_";

/// Answers those queries, which must be in the entry points.
void lowerAddressSpaceQueries(llvm::Module &);

} // namespace dpcxx::spirv
