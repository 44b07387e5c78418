// Which processors the code is for. A build that names none gets kernels for x86-64-v3, and beside
// them a copy for every other x86-64 processor that is compiled as cheaply as LLVM can.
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

/// Copies each upgraded function for the baseline. The copies stay outside the module, and so out
/// of the optimiser's reach, until the caller adds them.
std::vector<llvm::Function *> makePortableCopies(llvm::Module &);
/// Null if it has none.
llvm::Function *portableCopyOf(const llvm::Function &);

} // namespace dpcxx::cpu
