// A *strip* is a run of instructions in which no chunk needs what another chunk computes or stores.
// Each block is reordered to make them long. Scalar code and all that must see whole vectors keeps
// its order, and so do any two accesses that may conflict.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace dpcxx::cpu {

class Strips {
public:
  using Strip = llvm::SmallVector<llvm::Instruction *, 8>;

  Strips(llvm::Function &, unsigned width, unsigned chunkWidth);

  /// A vector with an element for each lane.
  bool isWide(const llvm::Value *) const;
  /// It costs no more than a load, so each user repeats it. It is in no strip.
  bool isRepeated(const llvm::Value *) const;
  /// The wide instructions that a user of the value reads.
  void forEachSource(llvm::Value *, llvm::function_ref<void(llvm::Instruction &)>) const;
  /// For a shuffle in a strip: what the first lanes of a chunk and of its source differ in. Else 0.
  unsigned crossingOf(const llvm::Instruction &) const;

  /// Null if it is in none.
  const Strip *stripOf(const llvm::Instruction *) const;
  /// A small inner loop runs best from registers, and has no strips. Null for other blocks.
  const llvm::Loop *keptLoopOf(const llvm::BasicBlock *block) const { return kept.lookup(block); }

  const unsigned width, chunkWidth;
  /// In the function's order.
  std::vector<Strip> all;

private:
  class Scheduler;
  bool canJoin(const llvm::Instruction &) const;
  bool isWorthKeeping(const llvm::Loop &) const;

  llvm::LoopInfo loops;
  llvm::DenseMap<const llvm::BasicBlock *, const llvm::Loop *> kept;
  llvm::DenseMap<const llvm::Instruction *, size_t> numbers;
};

/// Of a plain or masked load or store, or of a gather. Null for anything else.
const llvm::Use *addressOf(const llvm::Instruction &);
/// What such an access loads or stores.
llvm::Type *accessedTypeOf(const llvm::Instruction &);

} // namespace dpcxx::cpu
