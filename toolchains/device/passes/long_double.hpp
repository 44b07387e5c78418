#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace dpcxx {

/// Device passes read `long double` and `__float128` as the host does, but only the host's back end
/// knows them. Device code only copies such values, so two words with the same bytes stand in.
void carryLongDoubleAsBytes(llvm::Module &);

} // namespace dpcxx
