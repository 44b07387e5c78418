// A kernel is cut into nodes, which run once for the work-group, and regions, which run once for
// each work-item. The nodes are the entry, the return, each sync point that all work-items reach
// together, and the uniform forks and joins around those. A region leads from one node to the next.
#pragma once

#include "toolchains/targets/cpu/passes/uniformity.hpp"

#include <llvm/IR/Instructions.h>

#include <vector>

namespace dpcxx::cpu {

struct Region {
  /// Only a node leads to `entry`, and `exit` leads only to a node.
  llvm::BasicBlock *entry = nullptr, *exit = nullptr;
  std::vector<llvm::BasicBlock *> blocks;
  /// The sync points that work-items may reach at different times, in the program's order. Each has
  /// a block of its own. A region that has any is scheduled: its work-items stop and resume.
  std::vector<llvm::CallInst *> syncPoints;

  bool isScheduled() const { return !syncPoints.empty(); }
};

struct RegionPlan {
  llvm::SetVector<llvm::BasicBlock *> nodes;
  std::vector<Region> regions;
  /// Of the values outside scheduled regions.
  Uniformity uniformity;
};

/// Gives the kernel an entry block that runs once, a single return and loops in LLVM's simple form.
/// With `optimize`, the entry block also computes what depends only on the kernel's arguments.
void prepareForRegions(llvm::Function &, bool optimize);

/// Without `optimize`, the whole kernel is one region.
RegionPlan planRegions(llvm::Function &, bool optimize);

} // namespace dpcxx::cpu
