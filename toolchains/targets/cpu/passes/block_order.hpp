// The order in which a sub-group runs the blocks of a kernel, so that work-items which have parted
// meet again as early as they can. It is the "block index" of Moll and Hack, "Partial Control-Flow
// Linearization" (2018): a topological order in which every loop is contiguous, and so is every
// subtree of the dominator tree.
//
// The order is a walk of that tree with one change: what a loop's exits lead to hangs below the
// loop's preheader. Two kinds of node are no block. One ends each loop and stands for its back
// edge, so that all edges lead forward. The last is where all returns lead.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace dpcxx::cpu {

class BlockOrder {
public:
  struct Node {
    /// Null at the end of a loop or of the function.
    llvm::BasicBlock *block = nullptr;
    /// The loop that the node starts or ends.
    llvm::Loop *loop = nullptr;
    unsigned parent = 0;
    llvm::SmallVector<unsigned, 2> children;
    /// Where its edges lead, without repeats.
    llvm::SmallVector<unsigned, 2> targets;
    /// Whoever runs the parent comes here.
    bool rejoins = false;
  };

  /// Removes unreachable blocks, and gives loops a preheader, one latch and exits of their own.
  explicit BlockOrder(llvm::Function &);

  const Node &operator[](unsigned position) const { return nodes[position]; }
  unsigned size() const { return nodes.size(); }
  unsigned positionOf(const llvm::BasicBlock *block) const { return positions.at(block); }
  unsigned targetOf(const llvm::BasicBlock *from, const llvm::BasicBlock *to) const;
  /// False if the function has a cycle that is no loop.
  bool leadsForward() const;

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;

private:
  llvm::BasicBlock *parentOf(llvm::BasicBlock *) const;
  void placeNodes(llvm::Function &);
  void findRejoins();

  std::vector<Node> nodes;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> positions;
  llvm::DenseMap<const llvm::Loop *, unsigned> loopEnds;
};

} // namespace dpcxx::cpu
