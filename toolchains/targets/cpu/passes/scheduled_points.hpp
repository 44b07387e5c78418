// The sync points of work-items that run lane by lane.
#pragma once

#include "toolchains/targets/cpu/passes/item_states.hpp"

namespace dpcxx::cpu {

/// The scheduler runs the earliest sync point first, so this lists them in the order of
/// `BlockOrder`. It adds one at the end of each loop with those of the sub-group, so that its
/// work-items stay in the same iteration, as the lanes of a vector do.
std::vector<llvm::CallInst *> orderSyncPoints(llvm::Function &kernel);

/// For an exchange or a vote: each work-item writes its value before the sync point, and reads the
/// others' after it.
void passThroughStorage(llvm::CallInst &syncPoint, ItemStorage &, const ItemStates &,
                        unsigned subGroupSize);

} // namespace dpcxx::cpu
