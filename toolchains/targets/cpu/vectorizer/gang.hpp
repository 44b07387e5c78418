// What all parts of the vectoriser write code with: the forms that each value of the work-item has
// in the gang's code, and the mask of the lanes that run.
//
// A uniform or exactly affine value has only a scalar, its base. A varying value has a vector for
// each of its *leaves*: the scalars in a struct, array or vector, or else the value itself. A
// likely affine value has all three of base, condition and vector. Vectors that follow from scalars
// are made where they are needed, so that a general path alone pays for them.
//
// Invariants:
// - All but plain arithmetic runs only while the mask has a lane. So it may do once whatever all
//   lanes would do.
// - Idle lanes hold anything. No vector instruction traps on them or promises anything about them.
// - A base may be poison, as after a shift by what an idle lane holds. A condition never is, since
//   the gang branches on it.
#pragma once

#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/vectorizer/divergence.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

using Leaves = llvm::SmallVector<llvm::Value *, 2>;

llvm::SmallVector<llvm::Type *, 2> leafTypesOf(llvm::Type *);

class Gang {
public:
  /// New variables go into `entry`.
  Gang(llvm::BasicBlock &entry, const Divergence &, const VectorUnit &);

  /// Sets the mask to the lanes that have a work-item, and is told whether that is all of them.
  void start(llvm::Value *itemCount, llvm::Value *isFull);

  /// The same with the mask's bits, in a function that a gang calls.
  void startWith(llvm::Value *lanes);

  struct Forms {
    llvm::Value *base = nullptr, *condition = nullptr;
    /// For a likely affine value, empty if they are made on demand.
    Leaves vectors = {};
    /// How many instructions that takes.
    unsigned cost = 0;
  };
  void define(const llvm::Value &value, Forms given) { forms[&value] = std::move(given); }

  Shape shapeOf(const llvm::Value *value) const { return divergence.shapeOf(value); }
  llvm::Value *baseOf(llvm::Value *) const;
  llvm::Value *conditionOf(const llvm::Value *);
  unsigned costOf(const llvm::Value *) const;
  Leaves vectorsOf(llvm::Value *);
  llvm::Value *vectorOf(llvm::Value *value) { return vectorsOf(value).front(); }
  /// What was made on demand so far need not reach the code that follows.
  void forgetVectors() { made.clear(); }

  llvm::VectorType *vectorType(llvm::Type *element) const;
  llvm::Value *splat(llvm::Value *scalar) { return builder.CreateVectorSplat(width, scalar); }
  /// `base + lane * stride`, for an integer or a pointer.
  llvm::Value *progression(llvm::Value *base, int64_t stride);
  /// A vector of booleans as the bits of an integer.
  llvm::Value *bitsOf(llvm::Value *booleans);
  /// Whether no lane is idle.
  llvm::Value *isFull();
  /// The booleans, with false in idle lanes.
  llvm::Value *masked(llvm::Value *booleans);
  /// The bits of `masked`, for booleans that may be poison where a lane makes no use of them.
  llvm::Value *lanesWith(llvm::Value *booleans);
  llvm::Value *frozen(llvm::Value *);
  llvm::Value *both(llvm::Value *, llvm::Value *);
  /// The instruction with the bases of its operands.
  llvm::Instruction *copyWithBases(const llvm::Instruction &);

  llvm::BasicBlock *newBlock(const llvm::Twine &name);
  llvm::AllocaInst *newVariable(llvm::Type *);
  /// Memory for a vector, which keeps it until `slot` is used again.
  llvm::Value *scratch(unsigned slot);
  /// Vectors lie in such memory as arrays do.
  void spill(llvm::Value *vector, llvm::Value *memory);
  llvm::Value *reload(llvm::Type *element, llvm::Value *memory);

  /// Branches to the code of `usual` or `otherwise`, and merges their results.
  Leaves choose(llvm::Value *condition, llvm::function_ref<Leaves()> usual,
                llvm::function_ref<Leaves()> otherwise);
  /// A loop over the lanes that run, from the lowest on. `body` maps their elements to results.
  Leaves forEachLane(llvm::ArrayRef<llvm::Value *> vectors,
                     llvm::function_ref<Leaves(llvm::ArrayRef<llvm::Value *>)> body);
  /// Runs any instruction lane by lane.
  Leaves replicate(llvm::Instruction &);

  const Divergence &divergence;
  const VectorUnit &unit;
  const unsigned width;
  /// The code generator's time grows faster than the number of blocks, so a kernel with very many
  /// accesses gets no path that only saves a mask.
  const bool savesBranches;
  llvm::IRBuilder<> builder;
  llvm::Value *mask = nullptr;

private:
  Leaves leavesOf(llvm::Value *);
  llvm::Value *assemble(llvm::Type *, llvm::ArrayRef<llvm::Value *> &leaves);

  llvm::BasicBlock &entry;
  llvm::Value *firstMask = nullptr, *firstIsFull = nullptr;
  llvm::DenseMap<const llvm::Value *, Forms> forms;
  /// Only those that dominate the builder's position.
  llvm::MapVector<const llvm::Value *, Leaves> made;
  llvm::SmallVector<llvm::AllocaInst *> scratches;
};

} // namespace dpcxx::cpu
