// LLVM's code generator, less what takes time and gains nothing in kernels. Only passes that are
// optional in LLVM are left out, so this changes no result.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx::cpu {

/// Loop strength reduction. `runCodeGenerator` leaves it out, since LLVM would analyse the loops
/// even of functions that it does not optimise.
void reduceStrength(llvm::Module &, llvm::TargetMachine &);

llvm::Expected<std::string> runCodeGenerator(llvm::Module &, llvm::TargetMachine &,
                                             llvm::CodeGenFileType);

} // namespace dpcxx::cpu
