// The variables that stay in memory, and copies of small objects.
//
// A gang has one block for each variable. Where all accesses to a variable are known and of one
// size, the lanes are *interleaved* in that block: element i of all lanes is one vector. Pointers
// into it are computed as if for one work-item, and only an access finds the true address. In any
// other variable, the lanes' objects follow each other.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>
#include <vector>

namespace dpcxx::cpu {

/// Marks each variable that can be interleaved, after cutting its accesses to one size. Turns other
/// small copies and fills into loads and stores too, which have vector forms.
void prepareVariables(llvm::Function &kernel);

bool isInterleaved(const llvm::AllocaInst &);
/// The bytes that one lane needs.
uint64_t roomFor(const llvm::AllocaInst &);

using Accesses = std::vector<llvm::Instruction *>;
/// Nothing if the variable's address escapes, or is mixed with that of another.
std::optional<Accesses> accessesOf(llvm::AllocaInst &);

} // namespace dpcxx::cpu
