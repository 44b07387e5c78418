// Which values and paths all work-items of a work-group share. LLVM's own analysis needs a target
// that has divergence, and lets a failed assertion make the rest of a kernel divergent.
//
// Everything is uniform until shown otherwise. Ids, variables on the stack and effects on memory
// differ by themselves, and so does whatever uses them. A fork that differs makes all blocks before
// its join divergent, with every value in them, and also the join's phis.
//
// That leaves plain loads from a uniform address. Without a data race, two work-items read
// different values only if a write happens after one's load and before the other's. Both loads lie
// between the same two work-group barriers, and a sub-group passes its own barriers on the same
// side of them, so some work-item has acquired on its way from the last barrier. Hence a load is
// uniform unless a path without such a barrier leads to it from something that may acquire.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

/// Where the paths of a function with one `ret` part and meet again.
class ControlFlow {
public:
  explicit ControlFlow(llvm::Function &);

  /// The block never leads to the return. Edges into such blocks count for nothing below.
  bool isDeadEnd(const llvm::BasicBlock *block) const { return !joins.contains(block); }
  bool isFork(llvm::BasicBlock *) const;
  /// The immediate post-dominator.
  llvm::BasicBlock *joinOf(const llvm::BasicBlock *block) const { return joins.lookup(block); }
  /// The blocks between a fork and its join. The fork is one of them if it decides on a loop.
  llvm::SetVector<llvm::BasicBlock *> influenceOf(llvm::BasicBlock *fork) const;

private:
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> joins;
};

class Uniformity {
public:
  /// Knows only that the entry block runs once for the work-group.
  Uniformity() = default;
  Uniformity(llvm::Function &, const ControlFlow &);

  /// Instructions that were made after the analysis are not, outside the entry block.
  bool isUniform(const llvm::Value *) const;
  /// Some work-items may run the block while others do not.
  bool isDivergent(const llvm::BasicBlock *block) const { return divergentBlocks.contains(block); }
  void forget(const llvm::Instruction *instruction) { uniform.erase(instruction); }

private:
  llvm::DenseSet<const llvm::Instruction *> uniform;
  llvm::DenseSet<const llvm::BasicBlock *> divergentBlocks;
};

} // namespace dpcxx::cpu
