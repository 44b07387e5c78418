// The calls that stand for a work-item's identity and for its sync points, where it stops for other
// work-items, until the kernel becomes loops. runtime/devicelib/cpu/primitives.hpp has their
// meaning.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace dpcxx::cpu {

enum class Primitive {
  None,
  Group,
  SubGroupSize,
  /// `void (i1)`: unless this holds, which follows from the ids, the gang may have only one lane.
  Assume,
  // Identities.
  X,
  Y,
  Z,
  Index,
  /// The position in the sub-group.
  Lane,
  /// How many work-items there are for this gang and the later ones of its row.
  ItemsLeft,
  // Sync points.
  WorkGroupBarrier,
  /// Lets the other gangs catch up, which only makes the code faster.
  Pause,
  /// Lets other work-items run, and waits for none.
  Yield,
  // Those of the sub-group.
  /// A barrier that keeps a sub-group in lock step, and that gives way to work-items that spin.
  Step,
  SubGroupBarrier,
  Exchange,
  Votes,
};

Primitive primitiveOf(const llvm::Function &);
/// `None` unless the value is a call to one.
Primitive primitiveCalledBy(const llvm::Value &);

bool isIdentity(const llvm::Value &);
bool isSyncPoint(const llvm::Value &);
bool isSubGroupSync(const llvm::Value &);
/// Of the work-group.
bool isBarrier(const llvm::Value &);

/// Calls any primitive but those that only the device library calls.
llvm::CallInst *callPrimitive(llvm::IRBuilderBase &, Primitive,
                              llvm::ArrayRef<llvm::Value *> arguments = {});

/// Replaces each call by what `replacement` writes before it.
void replaceCalls(llvm::Function &, Primitive,
                  llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> replacement);

/// Inlines the functions with a yield or a step. It is dropped where they are still called through
/// a pointer or from another file, since such a caller cannot stop and resume.
llvm::Error bringIntoKernels(llvm::Module &, Primitive);

std::vector<llvm::CallInst *> syncPointsOf(llvm::Function &);
/// Of the three local ids.
bool readsOnlyX(const llvm::Function &kernel);
bool isYield(const llvm::Value &);
bool isPause(const llvm::Value &);

/// The runtime's blocks of memory start at a page. A variable that needs more than that takes extra
/// room after its aligned offset, and finds its place there at run time.
uint64_t roomToAlign(llvm::Align);
llvm::Value *alignInBlock(llvm::IRBuilderBase &, llvm::Value *address, llvm::Align);

/// Loads the field at `offset` of the `abi::CpuWorkGroup` that an entry point takes.
llvm::Value *loadGroupField(llvm::Function &entry, llvm::Type *, size_t offset);
/// The same for a size, as an `i64`.
llvm::Value *loadGroupSize(llvm::Function &entry, size_t offset);
/// False unless the address is known to be.
bool isInLocalMemory(const llvm::Value *address);

} // namespace dpcxx::cpu
