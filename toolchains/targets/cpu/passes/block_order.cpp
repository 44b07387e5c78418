#include "toolchains/targets/cpu/passes/block_order.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;

namespace dpcxx::cpu {

BlockOrder::BlockOrder(Function &function) {
  EliminateUnreachableBlocks(function);
  dominators.recalculate(function);
  loops.analyze(dominators);
  for (Loop *loop : std::vector(loops.getTopLevelLoops()))
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
  placeNodes(function);
  for (Node &node : nodes) {
    if (!node.block)
      continue;
    if (isa<ReturnInst>(node.block->getTerminator()))
      node.targets.push_back(size() - 1);
    for (BasicBlock *next : successors(node.block))
      node.targets.push_back(targetOf(node.block, next));
    sort(node.targets);
    node.targets.erase(unique(node.targets), node.targets.end());
  }
  findRejoins();
}

BasicBlock *BlockOrder::parentOf(BasicBlock *block) const {
  BasicBlock *parent = dominators[block]->getIDom()->getBlock();
  for (const Loop *loop = loops.getLoopFor(parent); loop && !loop->contains(block);
       loop = loop->getParentLoop())
    parent = dominators[loop->getHeader()]->getIDom()->getBlock();
  return parent;
}

void BlockOrder::placeNodes(Function &function) {
  // Visiting backwards leaves each list in the order in which the stack below needs it.
  DenseMap<BasicBlock *, SmallVector<BasicBlock *, 2>> children;
  DenseSet<BasicBlock *> aboveBarrier;
  for (BasicBlock *block : post_order(&function)) {
    if (block->isEntryBlock())
      continue;
    BasicBlock *parent = parentOf(block);
    children[parent].push_back(block);
    if (aboveBarrier.contains(block) || any_of(*block, isBarrier))
      aboveBarrier.insert_range(std::array{block, parent});
  }

  struct Visit {
    BasicBlock *block;
    unsigned parent;
  };
  SmallVector<Visit> pending = {{&function.getEntryBlock(), 0}};
  while (!pending.empty()) {
    const auto [block, parent] = pending.pop_back_val();
    const unsigned position = size();
    if (position != 0)
      nodes[parent].children.push_back(position);
    if (!block) {
      loopEnds[nodes[parent].loop] = position;
      nodes.push_back({.loop = nodes[parent].loop, .parent = parent});
      continue;
    }
    Loop *loop = loops.isLoopHeader(block) ? loops.getLoopFor(block) : nullptr;
    positions[block] = position;
    nodes.push_back({.block = block, .loop = loop, .parent = parent});
    if (loop)
      pending.push_back({nullptr, position});
    // A side of a branch may come before the other. It should if it aborts, or if the other waits
    // at a barrier for what it does.
    const auto rank = [&](BasicBlock *child) {
      return child->getUniquePredecessor() != block ? 0
             : isa<UnreachableInst>(child->back())  ? 2
             : !aboveBarrier.contains(child)        ? 1
                                                    : 0;
    };
    for (const int wanted : {0, 1, 2})
      for (BasicBlock *child : children[block])
        if (rank(child) == wanted)
          pending.push_back({child, position});
  }
  nodes.emplace_back();
}

void BlockOrder::findRejoins() {
  // How far the edges of each subtree reach.
  std::vector<unsigned> reach(size());
  for (unsigned position = size(); position-- != 0;) {
    const Node &node = nodes[position];
    reach[position] = node.targets.empty() ? 0 : node.targets.back();
    for (const unsigned child : node.children) {
      nodes[child].rejoins = reach[position] <= child;
      reach[position] = std::max(reach[position], reach[child]);
    }
  }
}

unsigned BlockOrder::targetOf(const BasicBlock *from, const BasicBlock *to) const {
  const Loop *loop = nodes[positionOf(to)].loop;
  return loop && loop->contains(from) ? loopEnds.at(loop) : positionOf(to);
}

bool BlockOrder::leadsForward() const {
  return all_of(seq(size()), [&](unsigned position) {
    const Node &node = nodes[position];
    return (node.targets.empty() || node.targets.front() > position) &&
           (!node.loop || node.loop->isLoopSimplifyForm());
  });
}

} // namespace dpcxx::cpu
