#pragma once

#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instruction.h>

#include <vector>

namespace dpcxx {

struct Reference {
  llvm::GlobalValue *target;
  /// The first instruction that names it; null in a variable's initial value.
  llvm::Instruction *site;
};

/// The functions and variables that a definition names, each once, in the order of its code.
std::vector<Reference> referencesOf(llvm::GlobalValue &);

} // namespace dpcxx
