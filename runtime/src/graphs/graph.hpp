// A modifiable command graph: nodes that hold commands, and the edges between them. Nothing runs
// here; executable_graph.hpp takes a copy of the commands and runs that.
#pragma once

#include "runtime/src/commands/command_group.hpp"
#include "runtime/src/graphs/buffer_uses.hpp"
#include "runtime/src/graphs/plan.hpp"
#include "runtime/src/platform/fork.hpp"

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace dpcxx::runtime {

class Graph;

/// What a node runs. The nodes of one dynamic command group share it.
struct NodeBody {
  const CommandPtr &command() const { return commands[active]; }

  NodeType type = NodeType::empty;
  /// An update replaces a command, since executable graphs may hold the old one.
  std::vector<CommandPtr> commands;
  size_t active = 0;
  /// Of a sub-graph, whose own command is empty.
  std::vector<Step> steps;
  GraphAllocation allocation;
  /// For each command, the nodes whose events it depends on.
  std::vector<std::vector<size_t>> dependencies;
};

/// A pointer to one owns its graph.
struct GraphNode {
  Graph &graph;
  const size_t index;
  const std::shared_ptr<NodeBody> body;
  std::vector<size_t> predecessors, successors = {};
};

/// The members take the mutex; others who read the public data must hold it.
class Graph final : public Recorder, public std::enable_shared_from_this<Graph> {
public:
  Graph(std::shared_ptr<ContextState>, DeviceState &, const sycl::property_list &);

  void beginRecording(QueueState &);
  void endRecording(QueueState &);
  void endRecording();
  EventPtr record(CommandGroup &) override;

  /// Calls the command group function, and appends its command to the body.
  void evaluate(const std::shared_ptr<NodeBody> &, const std::function<void(sycl::handler &)> &);
  std::shared_ptr<GraphNode> add(const std::shared_ptr<NodeBody> &,
                                 std::span<const GraphNode *const> predecessors,
                                 bool followsLeaves);
  void addEdge(const GraphNode &from, const GraphNode &to);
  void reshape(const GraphNode &, const sycl::detail::launch_shape &);
  /// Throws unless the graph may use the accessor's buffer.
  void checkBuffer(const AccessorState &) const;
  void print(const std::string &path, bool isVerbose);

  std::shared_ptr<GraphNode> share(size_t index) { return {shared_from_this(), &nodes[index]}; }

  const std::shared_ptr<ContextState> context;
  DeviceState &device;
  const size_t id;

  ObjectMutex mutex;
  std::deque<GraphNode> nodes;
  std::vector<GraphAllocation> allocations;
  /// The only one that may use the allocations.
  std::weak_ptr<ExecutableGraph> executable;
  const std::shared_ptr<EventPtr> lastUseOfMemory = std::make_shared<EventPtr>();
  std::weak_ptr<GraphOwner> owner;

private:
  /// The order that a queue gives to what it records.
  struct Source {
    bool isRecording = false;
    /// The node that all later ones follow, and the others since the last full barrier.
    std::optional<size_t> gate;
    std::vector<size_t> unfenced;
  };

  void capture(const std::shared_ptr<NodeBody> &, CommandGroup &);

  // These need the mutex.
  void startRecording(QueueState &);
  void stopRecording(QueueState *, Source &);
  void refuseWhileRecording() const;
  void requireOwn(const GraphNode &) const;
  size_t append(const std::shared_ptr<NodeBody> &, std::vector<size_t> predecessors);
  bool hasPath(size_t from, size_t to) const;

  const bool checksCycles, allowsBuffers;
  std::set<size_t> leaves;
  /// Whether every edge leads to a later node.
  bool isSorted = true;
  BufferUses bufferUses;
  std::map<std::weak_ptr<QueueState>, Source, std::owner_less<>> sources;
  size_t recordingCount = 0;
  /// Those that refuse host accessors until the recording ends.
  std::set<std::shared_ptr<MemoryObject>> recordedBuffers;
  /// Gives `evaluate` its device and context, and never runs a command.
  std::shared_ptr<QueueState> standIn;
};

/// What the copies of a modifiable `command_graph` share, so that recording ends with the last.
struct GraphOwner {
  explicit GraphOwner(std::shared_ptr<Graph> graph) : graph(std::move(graph)) {}
  ~GraphOwner();
  const std::shared_ptr<Graph> graph;
};

struct DynamicGroup {
  std::shared_ptr<Graph> graph;
  std::shared_ptr<NodeBody> body;
};

} // namespace dpcxx::runtime
