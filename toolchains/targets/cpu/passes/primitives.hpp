// The calls that stand for a work-item's identity and for its sync points, where it stops for other
// work-items, until the kernel becomes loops. runtime/devicelib/cpu/primitives.hpp has their
// meaning.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <vector>

namespace dpcxx::cpu {

enum class Primitive {
  None,
  Group,
  SubGroupSize,
  // Identities.
  X,
  Y,
  Z,
  Index,
  /// The address of the work-item's variables in the item storage.
  Frame,
  // Sync points.
  WorkGroupBarrier,
  SubGroupBarrier,
  Exchange,
  Votes,
  /// Lets other work-items run, and waits for none.
  Yield,
  // Sync points that only make the code faster. They vanish unless all work-items reach them
  // together.
  OptionalBarrier,
  /// `i1 (i1 predicate, i1 otherwise)`: whether any work-item's predicate holds.
  AnyItem,
};

Primitive primitiveOf(const llvm::Function &);
/// `None` unless the value is a call to one.
Primitive primitiveCalledBy(const llvm::Value &);

bool isIdentity(const llvm::Value &);
bool isSyncPoint(const llvm::Value &);

/// Calls any primitive but those that only the device library calls.
llvm::CallInst *callPrimitive(llvm::IRBuilderBase &, Primitive,
                              llvm::ArrayRef<llvm::Value *> arguments = {});

std::vector<llvm::CallInst *> syncPointsOf(llvm::Function &);
bool isYield(const llvm::Value &);

/// The runtime's blocks of memory start at a page. A variable that needs more than that takes extra
/// room after its aligned offset, and finds its place there at run time.
uint64_t roomToAlign(llvm::Align);
llvm::Value *alignInBlock(llvm::IRBuilderBase &, llvm::Value *address, llvm::Align);

/// Loads the field at `offset` of the `abi::CpuWorkGroup` that an entry point takes.
llvm::Value *loadGroupField(llvm::Function &entry, llvm::Type *, size_t offset);
/// The offset of such a field, if the value is a load of one.
std::optional<size_t> groupFieldLoadedBy(const llvm::Value &);

} // namespace dpcxx::cpu
