// A hierarchical kernel becomes an nd-range kernel with barriers.
//
// The headers mark where code at work-item scope begins and ends. Every kernel starts and finishes
// at that scope; a hierarchical one leaves it at once, and `parallel_for_work_item` enters it
// again. As it arrives, the kernel is right as a program of one thread that runs each work-item's
// part in turn. The steps keep that meaning, in this order:
//
//  1. `flatten` inlines, until all markers are in the kernel.
//  2. `placeVariables` turns the variables of the work-group scope into SSA values where work-items
//     only read them, and moves the others to local memory.
//  3. `guardSideEffects` leaves what has an effect at that scope to the group's leader.
//  4. `placeBarriers` turns the markers into barriers, and removes those that order nothing.
//
// Afterwards all work-items follow one path through the work-group scope, and each SSA value of
// that scope is either the same for all of them or used by the leader alone.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/Support/Error.h>

namespace dpcxx::hierarchical {

inline constexpr llvm::StringLiteral BeginWorkItems = "__dpcxx_begin_work_items",
                                     EndWorkItems = "__dpcxx_end_work_items",
                                     IsWorkGroupScope = "__dpcxx_is_work_group_scope",
                                     PrivateAllocate = "__dpcxx_private_allocate",
                                     PrivateAddress = "__dpcxx_private_address",
                                     Barrier = "__dpcxx_work_group_barrier";

using FunctionSet = llvm::SetVector<llvm::Function *>;
using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock *, 32>;

/// The functions that reach a call of one of these; with `counts`, a call that it accepts.
FunctionSet callersOf(llvm::Module &, llvm::ArrayRef<llvm::StringRef> builtins,
                      llvm::function_ref<bool(const llvm::CallBase &)> counts = nullptr);

std::vector<llvm::CallInst *> callsIn(llvm::Function &, llvm::StringRef builtin);

/// Splits blocks at the markers, which are then at work-item scope, and returns the blocks of the
/// work-group scope. The kernel must have no unreachable blocks.
BlockSet findGroupScope(llvm::Function &kernel);

/// Reserves local memory for the whole kernel, and returns a generic pointer to it.
llvm::Value *allocateLocal(llvm::Function &kernel, uint64_t size, llvm::Align);
void createBarrier(llvm::IRBuilderBase &);

/// Whether it reads the kernel's closure or launch information, which never change.
bool readsArguments(const llvm::Instruction &);

struct KeepKeys : llvm::ValueMapConfig<const llvm::Value *> {
  enum { FollowRAUW = false };
};
/// For each variable of the source, whether the work-group shares it.
using Sharing = llvm::ValueMap<const llvm::Value *, bool, KeepKeys>;

llvm::Error flatten(llvm::Function &kernel, Sharing &);
llvm::Error placeVariables(llvm::Function &kernel, const BlockSet &groupScope, const Sharing &);
void guardSideEffects(llvm::Function &kernel, const BlockSet &groupScope);
void placeBarriers(llvm::Function &kernel);

} // namespace dpcxx::hierarchical
