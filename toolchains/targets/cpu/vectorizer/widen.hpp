// The gang's code for each instruction of the work-item, other than phis and branches.
#pragma once

#include "toolchains/targets/cpu/vectorizer/gang.hpp"

namespace dpcxx::cpu {

/// Writes the code of one block, and defines the forms of its values.
void widenBlock(Gang &, llvm::BasicBlock &);

/// How an instruction is carried out. The estimate of a kernel's speed goes by this too.
enum class Widening {
  /// Hints to the optimiser, which hold for one work-item.
  Dropped,
  /// Once for the gang. That includes the base of an affine value.
  Scalar,
  Vector,
  VectorMath,
  /// A load or store of adjacent elements.
  Contiguous,
  /// One of elements that are a few places apart.
  Strided,
  Gather,
  Scatter,
  /// One atomic update with the combined operands of all lanes.
  CombinedAtomic,
  SubGroup,
  /// Of the callee's vector version.
  Call,
  LaneByLane
};
Widening wideningOf(const llvm::Instruction &, const Divergence &, const VectorUnit &);

// The parts of the above, which have a file each.

bool hasVectorForm(const llvm::Instruction &, const Divergence &);
Leaves widenArithmetic(Gang &, llvm::Instruction &);

/// The base and, if it is only likely affine, the condition.
Gang::Forms widenAffine(Gang &, llvm::Instruction &);

Widening wideningOfAccess(const llvm::Instruction &, const Divergence &, const VectorUnit &);
/// Loads or stores of different members of one object, in the program's order. Most are alone.
using AccessGroup = llvm::SmallVector<llvm::Instruction *, 4>;
/// Lists each access under the one in whose place it can be done.
llvm::DenseMap<llvm::Instruction *, AccessGroup> groupAccesses(const Gang &, llvm::BasicBlock &);
void widenAccesses(Gang &, const AccessGroup &);

bool canCombine(const llvm::AtomicRMWInst &);
Leaves combineAtomic(Gang &, llvm::AtomicRMWInst &);
Gang::Forms widenSubGroupFunction(Gang &, llvm::CallInst &);

} // namespace dpcxx::cpu
