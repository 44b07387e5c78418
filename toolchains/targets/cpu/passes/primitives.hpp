// The calls that stand for a work-item's identity and its meetings with other work-items, until
// the kernel becomes loops. runtime/devicelib/cpu/primitives.hpp says what each means.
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
  // Meetings.
  WorkGroupBarrier,
  SubGroupBarrier,
  Exchange,
  Votes,
  /// Lets other work-items run, and waits for none.
  Yield,
  // Meetings that only make the code faster. They vanish unless all work-items reach them together.
  Pace,
  /// `i1 (i1 predicate, i1 otherwise)`: whether any work-item's predicate holds.
  AnyItem,
};

Primitive primitiveOf(const llvm::Function &);
/// `None` unless the value is a call to one.
Primitive primitiveCalledBy(const llvm::Value &);

bool isIdentity(const llvm::Value &);
bool isMeeting(const llvm::Value &);

/// Calls any primitive but those that only the device library calls.
llvm::CallInst *callPrimitive(llvm::IRBuilderBase &, Primitive,
                              llvm::ArrayRef<llvm::Value *> arguments = {});

std::vector<llvm::CallInst *> meetingsOf(llvm::Function &);
bool isYield(const llvm::CallInst *meeting);

/// Loads the field at `offset` of the `abi::CpuWorkGroup` that an entry point takes.
llvm::Value *loadGroupField(llvm::Function &entry, llvm::Type *, size_t offset);
/// The offset of such a field, if the value is a load of one.
std::optional<size_t> groupFieldLoadedBy(const llvm::Value &);

} // namespace dpcxx::cpu
