// A kernel's `abi::CpuKernel`, and the function that it points to.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace dpcxx::cpu {

/// Replaces each kernel by an entry point with the parameters of `abi::CpuKernel::Run`. It still
/// runs one work-item, and all that needs the work-item's identity is inlined into it.
llvm::Error createEntryPoints(llvm::Module &);

unsigned subGroupSizeOf(const llvm::Function &kernel);

/// What a pass through the kernel's body runs: one work-item, until the kernel is vectorised.
struct GangShape {
  unsigned width = 1;
  /// A gang is a sub-group, and may span rows of the work-group. Otherwise it lies within one.
  bool isSubGroup = false;
};
void setGangShape(llvm::Function &kernel, GangShape);
GangShape gangShapeOf(const llvm::Function &kernel);

enum class Need { StaticLocalMemory, ItemStorage, PrivateMemory };
/// Keeps the size for the descriptor, in an attribute.
void recordNeed(llvm::Function &kernel, Need, uint64_t bytes);

/// The entry point no longer counts as a kernel afterwards.
void defineDescriptor(llvm::Function &entry);

} // namespace dpcxx::cpu
