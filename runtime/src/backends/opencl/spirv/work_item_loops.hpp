#pragma once

#include "runtime/src/backends/opencl/spirv/module.hpp"

#include <array>
#include <utility>

namespace dpcxx::runtime::spirv {

/// The parameters of the function that runs a work-group, by axis.
struct WorkGroup {
  std::array<Id, 3> size, id, count;
};

struct LoopOptions {
  WorkGroup group;
  /// The pointers through which the code reads built-in variables, and which nothing defines yet.
  std::vector<std::pair<Instruction, BuiltInKind>> builtIns;
  uint32_t subGroupSize;
  /// The largest work-group that is wanted, and the most bytes of stack that it may take.
  size_t maxWorkGroupSize, stackSize;
};

/// Whether work-items wait for each other at this instruction.
bool isCollective(const Instruction &);

/// Turns the code of one work-item into that of a work-group, which holds no collective. Returns
/// the size of the largest work-group that the stack has room for; that may be 0.
size_t addWorkItemLoops(Module &, Function &, const LoopOptions &);

} // namespace dpcxx::runtime::spirv
