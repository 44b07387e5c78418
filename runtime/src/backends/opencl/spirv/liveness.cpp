#include "runtime/src/backends/opencl/spirv/liveness.hpp"

#include <unordered_map>
#include <unordered_set>

namespace dpcxx::runtime::spirv {

// A value is live at the start of every block that a walk backwards from its uses reaches without
// passing its definition. A phi uses its operand at the end of the block that this comes from.
std::map<Id, Id> findLiveValues(std::span<Block> blocks, const std::set<Id> &points) {
  std::unordered_map<Id, std::vector<Id>> predecessors, usingBlocks;
  for (Block &block : blocks)
    for (Instruction &instruction : block.code) {
      if (const Words &operands = instruction.operands; instruction.op == Op::Phi) {
        for (size_t i = 0; i + 1 < operands.size(); i += 2)
          usingBlocks[operands[i]].push_back(operands[i + 1]);
        continue;
      }
      instruction.forEachId([&](Id id) {
        usingBlocks[id].push_back(block.label);
        if (&instruction == &block.code.back())
          predecessors[id].push_back(block.label);
      });
    }

  std::map<Id, Id> live;
  for (const Block &block : blocks)
    for (const Instruction &definition : block.code) {
      std::vector<Id> pending = std::move(usingBlocks[definition.result]);
      std::unordered_set<Id> seen;
      while (!pending.empty()) {
        const Id label = pending.back();
        pending.pop_back();
        if (label == block.label || !seen.insert(label).second)
          continue;
        if (points.contains(label)) {
          live[definition.result] = definition.type;
          break;
        }
        pending.insert(pending.end(), predecessors[label].begin(), predecessors[label].end());
      }
    }
  return live;
}

} // namespace dpcxx::runtime::spirv
