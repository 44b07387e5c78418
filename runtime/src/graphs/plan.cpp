#include "runtime/src/graphs/plan.hpp"

#include "runtime/src/graphs/replay.hpp"

#include <algorithm>
#include <set>

namespace dpcxx::runtime {
namespace {

/// A native command's function is called at each run, with the stream of that run.
bool standsAlone(const Command &command) {
  return command.isForHost() || command.isOneOf<NativeCommand>() ||
         std::ranges::any_of(command.bindings.accessors, [](const auto &each) {
           return stateOf(each)->target == sycl::target::host_task ||
                  mutexOf(stateOf(each)->bufferProperties);
         });
}

/// The indices of the steps at one depth.
struct Level {
  std::vector<size_t> batched, alone;
};

std::vector<Level> levelsOf(const std::vector<Step> &steps) {
  std::vector<Level> levels;
  /// The least depth of what follows each step.
  std::vector<size_t> depthAfter;
  for (const Step &step : steps) {
    size_t depth = 0;
    for (const size_t each : step.predecessors)
      depth = std::max(depth, depthAfter[each]);
    levels.resize(std::max(levels.size(), depth + 1));
    const bool isAlone = standsAlone(*step.command);
    (isAlone ? levels[depth].alone : levels[depth].batched).push_back(depthAfter.size());
    depthAfter.push_back(depth + isAlone);
  }
  return levels;
}

} // namespace

Plan::Plan(const std::vector<Step> &steps, DeviceState &device, Plan *spent) {
  std::vector<size_t> partOf(steps.size()), placeInBatch(steps.size());
  for (const Level &level : levelsOf(steps)) {
    if (!level.batched.empty()) {
      std::vector<Step> members;
      std::set<size_t> earlierParts;
      for (const size_t index : level.batched) {
        partOf[index] = parts.size();
        placeInBatch[index] = members.size();
        members.push_back({steps[index].command, {}});
        for (const size_t each : steps[index].predecessors)
          if (partOf[each] == parts.size())
            members.back().predecessors.push_back(placeInBatch[each]);
          else
            earlierParts.insert(partOf[each]);
      }
      Replay *const donor = spent && batches.size() < spent->batches.size()
                                ? spent->batches[batches.size()].get()
                                : nullptr;
      const auto &batch =
          batches.emplace_back(std::make_shared<Replay>(std::move(members), device, donor));
      parts.push_back({std::make_shared<Command>(Command{BatchAction{batch}, batch->bindings(),
                                                         nullptr, batch->library()}),
                       {earlierParts.begin(), earlierParts.end()}});
    }
    for (const size_t index : level.alone) {
      partOf[index] = parts.size();
      parts.push_back({steps[index].command, {}});
      for (const size_t each : steps[index].predecessors)
        parts.back().predecessors.push_back(partOf[each]);
    }
  }
}

} // namespace dpcxx::runtime
