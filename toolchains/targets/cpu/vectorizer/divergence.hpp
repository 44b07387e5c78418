// The shape of each value, and where the lanes of a gang part and wait for each other.
//
// A gang runs the nodes of a `BlockOrder` from first to last. At a branch it goes on at the
// earliest node that any of its lanes needs, and the other lanes *wait* at theirs. So a uniform
// branch stays a branch, unless it would jump over waiting lanes. This is Moll and Hack's partial
// linearization.
//
// The same sets of nodes with waiting lanes say where control flow makes values differ. A node is
// *mixed* if an edge leads to it while lanes may wait there already, and only then do its phis
// vary by themselves. A loop is divergent if lanes may wait at one of its exits when it repeats.
// Values leave loops through phis, so those that lanes take out at different times vary too.
//
// One sweep finds all this, since shapes and waiting lanes both flow forward. Only a loop is swept
// again, until its header is stable. Sets only grow, and shapes only become less precise.
//
// The lanes run each instruction together, so a load from one address gives one value.
#pragma once

#include "toolchains/targets/cpu/passes/block_order.hpp"
#include "toolchains/targets/cpu/vectorizer/shapes.hpp"

namespace dpcxx::cpu {

class Divergence {
public:
  /// The function must be in loop-closed SSA form. Either the index or x starts at a multiple
  /// of the width in each gang.
  Divergence(const BlockOrder &, unsigned width, bool indexIsAligned);

  Shape shapeOf(const llvm::Value *) const;
  AffineRule ruleFor(const llvm::Instruction &) const;
  /// The variable, if this is an access to one whose lanes are interleaved.
  llvm::AllocaInst *interleavedVariableOf(const llvm::Instruction &access) const {
    return interleaved.lookup(&access);
  }

  /// The later nodes at which lanes may wait while this one runs, in order.
  llvm::ArrayRef<unsigned> waitingAt(unsigned node) const { return states[node].waiting; }
  /// The gang may get there with no lane that needs it, and must then skip it.
  bool needsGuard(unsigned node) const;
  bool isMixed(unsigned node) const { return states[node].isMixed; }
  bool isDivergent(const llvm::Loop *loop) const { return divergentLoops.contains(loop); }
  bool isDivergent(const llvm::Instruction &terminator) const;

  const BlockOrder &order;
  const unsigned width;

private:
  struct State {
    llvm::SmallVector<unsigned, 4> waiting;
    bool isDeferred = false, isMixed = false;
  };

  Shape shapeOfPhi(const llvm::PHINode &) const;
  Shape shapeOfCall(const llvm::CallInst &) const;
  Shape compute(const llvm::Instruction &) const;
  bool update(const llvm::Instruction &);
  bool mayBeIdle(unsigned node) const;
  bool isHarmless(unsigned node) const;
  bool isAligned(const llvm::Value *) const;
  void goOn(unsigned from, llvm::ArrayRef<unsigned> targets);
  bool endLoop(unsigned node);

  const bool indexIsAligned;
  std::vector<State> states;
  llvm::DenseMap<const llvm::Value *, Shape> shapes;
  llvm::DenseMap<const llvm::Instruction *, llvm::AllocaInst *> interleaved;
  llvm::SmallPtrSet<const llvm::Loop *, 8> divergentLoops;
};

} // namespace dpcxx::cpu
