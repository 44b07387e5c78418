// How the commands of an executable graph reach the scheduler.
//
// A run of a graph is a few ordinary commands, its *parts*. A command that needs the host is a part
// of its own. The rest are batched by their *depth*, the greatest number of such commands on a path
// to them. So a graph without host tasks is one command, which takes the direct path if it has no
// buffers. The parts have no cycle: an edge from a batch never lowers the depth, and one from any
// other part raises it.
#pragma once

#include "runtime/src/commands/command.hpp"

#include <memory>
#include <vector>

namespace dpcxx::runtime {

/// In a list of steps, each comes after its predecessors.
struct Step {
  CommandPtr command;
  std::vector<size_t> predecessors;
};

class Replay;

/// Must outlast its runs.
struct Plan {
  /// Takes what it can from `spent`, which may be null, and must never run again.
  Plan(const std::vector<Step> &, DeviceState &, Plan *spent);

  std::vector<Step> parts;
  std::vector<std::shared_ptr<Replay>> batches;
};

} // namespace dpcxx::runtime
