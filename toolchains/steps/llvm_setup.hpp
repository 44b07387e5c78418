// LLVM's process-wide state, which a step may set since it has a process to itself.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace llvm {
class Target;
class Triple;
} // namespace llvm

namespace dpcxx {

/// Its back end must have been initialised.
llvm::Expected<const llvm::Target &> findLlvmTarget(const llvm::Triple &);

/// Takes the values of -mllvm.
llvm::Error applyLlvmOptions(llvm::ArrayRef<std::string>);

/// Both do nothing if this LLVM lacks the option.
void setLlvmOption(llvm::StringRef name, llvm::StringRef value);
void setLlvmOptionUnlessGiven(llvm::StringRef name, llvm::StringRef value);

/// LLVM verifies each module with debug information that it reads, and strips every other, in case
/// an older version wrote it. This spares a step that reads only the bitcode of other steps.
void trustBitcode();

} // namespace dpcxx
