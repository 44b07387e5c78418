// A kernel's `abi::CpuKernel`, and the function that it points to.
#pragma once

#include "toolchains/targets/cpu/passes/work_item_loops.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/IR/Function.h>

namespace dpcxx::cpu {

struct EntryPoint {
  /// Has the parameters of `abi::CpuKernel::Run`.
  llvm::Function *function;
  std::string symbol;
  unsigned subGroupSize;
  uint64_t staticLocalMemory;
  MemoryNeeds memory;
};

/// Replaces each kernel by an entry point that still runs one work-item, and into which all that
/// needs the work-item's identity is inlined.
llvm::Expected<std::vector<EntryPoint>> createEntryPoints(llvm::Module &);

/// `portable` is null unless the entry point's own function needs x86-64-v3.
void defineDescriptor(const EntryPoint &, llvm::Function *portable);

} // namespace dpcxx::cpu
