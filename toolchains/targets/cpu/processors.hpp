// Which processors the code is for. A build that names none gets kernels for x86-64-v3, and beside
// them a copy for every other x86-64 processor that is compiled as cheaply as LLVM can. Some
// also get one for x86-64-v4.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::cpu {

/// `processor` may be empty.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(std::string processor,
                                                                   const llvm::Module &);

/// Gives the functions the machine's processor, unless their source file named one. Says whether
/// all of them are now for the baseline of x86-64.
bool applyProcessor(llvm::Module &, const llvm::TargetMachine &);

void upgradeToAvx2(llvm::Module &);

enum class Version { Main, Portable, Avx512 };
/// Copies those of the kernels that were upgraded, and what they call. A copy of a kernel is a
/// kernel too.
void addVersion(Version, llvm::ArrayRef<llvm::Function *> kernels);
Version versionOf(const llvm::Function &);
/// Null if the function has no such copy.
llvm::Function *findVersion(const llvm::Function &, Version);

/// What the vectoriser needs to know of a function's processor.
struct VectorUnit {
  unsigned bits = 128;
  /// For elements of at least 32 bits.
  bool hasMaskedAccess = false, hasGather = false;
  /// With them come scatters, and masks for elements of all sizes.
  bool hasMaskRegisters = false;
  bool hasFma = false, hasMathLibrary = false;
};
VectorUnit vectorUnitOf(const llvm::Function &, const llvm::TargetMachine &);
/// Makes the code generator use all of the unit, whatever it would choose for loops.
void useVectorUnit(llvm::Function &, const VectorUnit &);

} // namespace dpcxx::cpu
