// A finalized command graph. Each run follows the one before, and uses the plan of its own time: an
// update leads to a new plan, and the old one lives until its last run is complete.
#pragma once

#include "runtime/src/graphs/graph.hpp"

#include <memory>
#include <span>
#include <vector>

namespace dpcxx::runtime {

class ExecutableGraph final : public Runnable {
public:
  static std::shared_ptr<ExecutableGraph> finalize(Graph &, const sycl::property_list &);
  ~ExecutableGraph() override;

  EventPtr run(CommandGroup &) override;
  /// For use as a sub-graph of a graph with the queue's device and context.
  std::vector<Step> stepsFor(const QueueState &);
  void update(std::span<const GraphNode *const>);
  void update(Graph &);

  size_t ownedMemorySize() const { return memorySize; }

private:
  /// A node of the graph that it was made from.
  struct Origin {
    NodeType type;
    std::vector<size_t> predecessors;
    /// A sub-graph has several steps; this is the first.
    size_t step = 0;
  };

  /// Needs the graph's mutex.
  ExecutableGraph(Graph &, const sycl::property_list &);
  void flatten(const Graph &);
  void requireFitFor(const QueueState &) const;
  void requireUpdatable() const;

  // These need the mutex.
  void replace(const GraphNode &);
  void renewPlan();
  EventPtr runParts(CommandGroup &);

  const std::shared_ptr<ContextState> context;
  DeviceState &device;
  const size_t graphId;
  const bool isUpdatable, isProfiled;
  size_t memorySize = 0;
  bool hasMemoryNodes = false;
  std::vector<Origin> origins;

  /// Taken after a modifiable graph's.
  ObjectMutex mutex;
  std::vector<Step> steps;
  std::shared_ptr<Plan> plan;
  /// Updates only set this, so that many cost as much as one.
  bool isPlanStale = true;
  /// Holds null before the first. A graph that owns memory passes it on to its next executable one.
  std::shared_ptr<EventPtr> lastRun = std::make_shared<EventPtr>();
};

} // namespace dpcxx::runtime
