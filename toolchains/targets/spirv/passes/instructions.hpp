// How IR says what SPIR-V has and LLVM lacks. Both engines read these conventions.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

namespace dpcxx::spirv {

enum AddressSpace : unsigned { Private = 0, Global = 1, Constant = 2, Local = 3, Generic = 4 };

/// CrossDevice, and sequential consistency on local and global memory.
inline constexpr unsigned WidestScope = 0, StrongestSemantics = 0x310;

/// Calls the function that stands for an instruction, such as "AtomicLoad" or "ocl_sin".
llvm::CallInst *emitInstruction(llvm::IRBuilderBase &, const llvm::Twine &name, llvm::Type *result,
                                llvm::ArrayRef<llvm::Value *> operands);

/// The `name` of the instruction that a function stands for; empty for an ordinary function.
llvm::StringRef instructionName(const llvm::Function &);

/// Whether the function stands for an instruction at which work-items meet.
bool isCollective(const llvm::Function &);

/// Whether OpenCL's SPIR-V has this scalar type.
bool isLegalScalar(const llvm::Type *);

/// A list that stays valid while the function changes.
template <typename Kind = llvm::Instruction> std::vector<Kind *> collect(llvm::Function &function) {
  std::vector<Kind *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *match = llvm::dyn_cast<Kind>(&instruction))
      found.push_back(match);
  return found;
}

/// `replacement` may be null if the instruction has no uses.
void replace(llvm::Instruction &, llvm::Value *replacement);

/// Erases instructions that only use each other.
void eraseAll(llvm::ArrayRef<llvm::Instruction *>);

llvm::Value *addBytes(llvm::IRBuilderBase &, llvm::Value *pointer, uint64_t bytes);

/// The error for an instruction that has no equivalent.
llvm::Error cannotExpress(const llvm::Instruction &);

} // namespace dpcxx::spirv
