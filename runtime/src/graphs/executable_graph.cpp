#include "runtime/src/graphs/executable_graph.hpp"

#include <algorithm>
#include <queue>

namespace dpcxx::runtime {
namespace {

namespace settings = sycl::ext::oneapi::experimental::property::graph;
using sycl::errc;

bool isForMemory(NodeType type) {
  return type == NodeType::async_malloc || type == NodeType::async_free;
}

/// As close to the order in which they were added as the edges allow.
std::vector<size_t> topologicalOrder(const std::deque<GraphNode> &nodes) {
  std::vector<size_t> order, waiting;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (const GraphNode &node : nodes)
    if (waiting.emplace_back(node.predecessors.size()) == 0)
      ready.push(node.index);
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t next : nodes[order.back()].successors)
      if (--waiting[next] == 0)
        ready.push(next);
  }
  if (order.size() != nodes.size())
    fail(errc::invalid, "the command graph has a cycle");
  return order;
}

/// Appends a sub-graph between the last step and a new empty one.
void appendInside(std::vector<Step> &steps, const std::vector<Step> &inner) {
  const size_t entry = steps.size() - 1, first = steps.size();
  std::vector<bool> isFollowed(inner.size());
  for (Step step : inner) {
    for (size_t &each : step.predecessors) {
      isFollowed[each] = true;
      each += first;
    }
    if (step.predecessors.empty())
      step.predecessors = {entry};
    steps.push_back(std::move(step));
  }
  Step exit = {std::make_shared<Command>(), {}};
  for (size_t index = 0; index < inner.size(); ++index)
    if (!isFollowed[index])
      exit.predecessors.push_back(first + index);
  steps.push_back(std::move(exit));
}

void zeroWhereAsked(const Graph &graph) {
  constexpr std::byte Zero[1] = {};
  if (std::ranges::none_of(graph.allocations, &GraphAllocation::isZeroed))
    return;
  if (const EventPtr &earlier = *graph.lastUseOfMemory)
    earlier->wait();
  const std::unique_ptr<Stream> stream = graph.device.native.createStream({});
  for (const GraphAllocation &each : graph.allocations)
    if (each.isZeroed)
      stream->fill(each.address, Zero, each.size);
  stream->finish();
}

} // namespace

std::shared_ptr<ExecutableGraph> ExecutableGraph::finalize(Graph &graph,
                                                           const sycl::property_list &properties) {
  graph.device.throwIfLost();
  const std::lock_guard lock(graph.mutex);
  if (!graph.allocations.empty() && !graph.executable.expired())
    fail(errc::invalid,
         "a command graph that owns memory can have only one executable graph at a time");
  std::shared_ptr<ExecutableGraph> executable(new ExecutableGraph(graph, properties));
  if (!graph.allocations.empty()) {
    zeroWhereAsked(graph);
    graph.executable = executable;
    executable->lastRun = graph.lastUseOfMemory;
  }
  return executable;
}

ExecutableGraph::ExecutableGraph(Graph &graph, const sycl::property_list &properties)
    : context(graph.context), device(graph.device), graphId(graph.id),
      isUpdatable(properties.has_property<settings::updatable>()),
      isProfiled(properties.has_property<settings::enable_profiling>()) {
  for (const GraphAllocation &each : graph.allocations)
    memorySize += each.size;
  flatten(graph);
  renewPlan();
}

ExecutableGraph::~ExecutableGraph() { keepUntil(*lastRun, std::move(plan)); }

void ExecutableGraph::flatten(const Graph &graph) {
  for (const GraphNode &node : graph.nodes) {
    origins.push_back({node.body->type, node.predecessors});
    hasMemoryNodes |= isForMemory(node.body->type);
  }
  std::vector<size_t> lastStepOf(origins.size());
  for (const size_t index : topologicalOrder(graph.nodes)) {
    const GraphNode &node = graph.nodes[index];
    origins[index].step = steps.size();
    steps.push_back({node.body->command(), {}});
    for (const size_t each : node.predecessors)
      steps.back().predecessors.push_back(lastStepOf[each]);
    if (!node.body->steps.empty())
      appendInside(steps, node.body->steps);
    lastStepOf[index] = steps.size() - 1;
  }
}

void ExecutableGraph::renewPlan() {
  const bool isSpent = !*lastRun || (*lastRun)->isComplete();
  auto next = std::make_shared<Plan>(steps, device, isSpent ? plan.get() : nullptr);
  keepUntil(*lastRun, std::exchange(plan, std::move(next)));
  isPlanStale = false;
}

void ExecutableGraph::requireFitFor(const QueueState &queue) const {
  if (queue.context != context || &queue.device != &device)
    fail(errc::invalid, "the executable graph was made for another context or device");
}

std::vector<Step> ExecutableGraph::stepsFor(const QueueState &queue) {
  requireFitFor(queue);
  if (hasMemoryNodes)
    fail(errc::invalid, "a command graph that owns memory cannot be a sub-graph");
  const std::lock_guard lock(mutex);
  return steps;
}

EventPtr ExecutableGraph::run(CommandGroup &group) {
  requireFitFor(group.queue);
  const std::lock_guard lock(mutex);
  if (isPlanStale)
    renewPlan();
  Ordering &ordering = group.ordering;
  if (*lastRun)
    ordering.dependencies.push_back(*lastRun);
  ordering.isTimed = false;
  if (isProfiled && group.queue.isProfiled)
    ordering.profile = startProfile(group.queue);
  if (plan->parts.size() == 1 && group.command.bindings.accessors.empty())
    return *lastRun = dispatch(group.queue, plan->parts.front().command, std::move(ordering));
  return runParts(group);
}

/// Between the group's own command and another empty one, whose event stands for the whole run.
EventPtr ExecutableGraph::runParts(CommandGroup &group) {
  QueueState &queue = group.queue;
  const std::shared_ptr<Profile> profile = group.ordering.profile;
  const EventPtr head = dispatch(queue, std::move(group.command), std::move(group.ordering));
  std::vector<EventPtr> events;
  std::exception_ptr error;
  try {
    for (const Step &part : plan->parts) {
      Ordering ordering = {.isTimed = false};
      if (part.predecessors.empty())
        ordering.dependencies.push_back(head);
      for (const size_t each : part.predecessors)
        ordering.dependencies.push_back(events[each]);
      events.push_back(dispatch(queue, part.command, std::move(ordering)));
    }
  } catch (...) {
    // The parts before it run all the same.
    error = std::current_exception();
  }
  events.push_back(head);
  *lastRun = dispatch(queue, Command(),
                      {.dependencies = std::move(events), .profile = profile, .isTimed = false});
  if (error)
    std::rethrow_exception(error);
  return *lastRun;
}

void ExecutableGraph::requireUpdatable() const {
  if (!isUpdatable)
    fail(errc::invalid, "the executable graph was finalized without the property updatable");
}

void ExecutableGraph::replace(const GraphNode &node) {
  CommandPtr &command = steps[origins[node.index].step].command;
  isPlanStale |= command != node.body->command();
  command = node.body->command();
}

void ExecutableGraph::update(std::span<const GraphNode *const> nodes) {
  requireUpdatable();
  for (const GraphNode *node : nodes) {
    if (node->graph.id != graphId || node->index >= origins.size())
      fail(errc::invalid, "the node is not a part of the executable graph");
    if (isForMemory(origins[node->index].type))
      fail(errc::invalid, "the node of an async_malloc or async_free cannot be updated");
  }
  for (const GraphNode *node : nodes) {
    const std::lock_guard graphLock(node->graph.mutex);
    const std::lock_guard lock(mutex);
    replace(*node);
  }
}

void ExecutableGraph::update(Graph &source) {
  requireUpdatable();
  if (source.context != context || &source.device != &device)
    fail(errc::invalid, "the command graphs have different contexts or devices");
  const std::lock_guard graphLock(source.mutex);
  for (const GraphNode &node : source.nodes)
    if (const NodeType type = node.body->type;
        type != NodeType::empty && type != NodeType::kernel &&
        type != NodeType::ext_oneapi_barrier && type != NodeType::host_task)
      fail(errc::invalid, "a whole command graph can be updated only if it holds nothing but "
                          "kernels, host tasks, barriers and empty nodes");
  if (!std::ranges::equal(source.nodes, origins, [](const GraphNode &node, const Origin &origin) {
        return node.body->type == origin.type && node.predecessors == origin.predecessors;
      }))
    fail(errc::invalid, "the command graphs have different nodes or edges");
  const std::lock_guard lock(mutex);
  for (const GraphNode &node : source.nodes)
    replace(node);
}

} // namespace dpcxx::runtime
