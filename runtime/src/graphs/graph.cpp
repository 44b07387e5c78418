#include "runtime/src/graphs/graph.hpp"

#include "runtime/src/graphs/dynamic_parameter.hpp"
#include "runtime/src/graphs/executable_graph.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_set>

namespace dpcxx::runtime {
namespace {

namespace settings = sycl::ext::oneapi::experimental::property::graph;
using sycl::errc;

constinit std::atomic<size_t> lastId = 0;

void sortAndDeduplicate(std::vector<size_t> &indices) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
}

/// A sub-graph needs what its commands need.
void forEachRequirement(const NodeBody &body, size_t choice,
                        const std::function<void(const Requirement &)> &visit) {
  std::ranges::for_each(body.commands[choice]->bindings.requirements, visit);
  for (const Step &step : body.steps)
    std::ranges::for_each(step.command->bindings.requirements, visit);
}

} // namespace

Graph::Graph(std::shared_ptr<ContextState> context, DeviceState &device,
             const sycl::property_list &properties)
    : context(std::move(context)), device(device), id(++lastId),
      checksCycles(!properties.has_property<settings::no_cycle_check>()),
      allowsBuffers(properties.has_property<settings::assume_buffer_outlives_graph>()) {}

void Graph::startRecording(QueueState &queue) {
  if (queue.context != context || &queue.device != &device)
    fail(errc::invalid, "the queue has another context or device than the command graph");
  if (!queue.replaceRecorder(nullptr, shared_from_this()))
    fail(errc::invalid, "the queue is recording to a command graph already");
  sources[queue.weak_from_this()].isRecording = true;
  ++recordingCount;
}

void Graph::beginRecording(QueueState &queue) {
  const std::lock_guard lock(mutex);
  startRecording(queue);
}

void Graph::stopRecording(QueueState *queue, Source &source) {
  if (!std::exchange(source.isRecording, false))
    return;
  if (queue)
    queue->replaceRecorder(this, nullptr);
  if (--recordingCount == 0)
    for (const auto &object : std::exchange(recordedBuffers, {}))
      --object->recordings;
}

void Graph::endRecording(QueueState &queue) {
  const std::lock_guard lock(mutex);
  if (const auto current = queue.recorder(); current && current.get() != this)
    fail(errc::invalid, "the queue is recording to another command graph");
  if (const auto found = sources.find(queue.weak_from_this()); found != sources.end())
    stopRecording(&queue, found->second);
}

void Graph::endRecording() {
  const std::lock_guard lock(mutex);
  for (auto &[queue, source] : sources)
    stopRecording(queue.lock().get(), source);
}

GraphOwner::~GraphOwner() try { graph->endRecording(); } catch (const sycl::exception &) {
  // The graph was lost in a fork.
  return;
}

void Graph::refuseWhileRecording() const {
  if (recordingCount != 0)
    fail(errc::invalid,
         "a command graph takes no explicit nodes or edges while a queue records to it");
}

void Graph::requireOwn(const GraphNode &node) const {
  if (&node.graph != this)
    fail(errc::invalid, "the node belongs to another command graph");
}

void Graph::checkBuffer(const AccessorState &accessor) const {
  if (!allowsBuffers)
    fail(errc::invalid,
         "a command graph can use buffers only with the property assume_buffer_outlives_graph");
  if (const auto buffer = accessor.source.lock(); buffer && buffer->hasFinalData())
    fail(errc::invalid,
         "a command graph cannot use a buffer that writes back: call set_write_back(false)");
}

void Graph::capture(const std::shared_ptr<NodeBody> &body, CommandGroup &group) {
  if (!body->commands.empty() && group.type != body->type)
    fail(errc::invalid, "the functions of a dynamic command group hold different kinds of command");
  if (group.ordering.profile)
    fail(errc::invalid, "a command graph cannot hold a profiling tag");
  std::vector<size_t> dependencies;
  for (const EventPtr &each : group.ordering.dependencies)
    if (each->recorded && each->recorded->graph.lock().get() == this)
      dependencies.push_back(each->recorded->node);
    else if (each->device) // A default-constructed event stands for nothing.
      fail(errc::invalid, "a node of a command graph can depend only on events of the same graph");
  CommandGroup::Extras &extras = group.extras();
  if (extras.graph)
    body->steps = static_cast<ExecutableGraph &>(*extras.graph).stepsFor(group.queue);
  DynamicParameter::applyAll(group);
  CommandPtr command = group.takeCommand();
  for (const auto &accessor : command->bindings.accessors)
    checkBuffer(*stateOf(accessor));

  body->type = group.type;
  body->allocation = extras.allocation;
  body->dependencies.push_back(std::move(dependencies));
  body->commands.push_back(std::move(command));
  for (const auto &[argument, parameter] : extras.parameters)
    if (argument)
      parameter->addUse({weak_from_this(), body, body->commands.size() - 1, *argument});
}

size_t Graph::append(const std::shared_ptr<NodeBody> &body, std::vector<size_t> predecessors) {
  const auto predecessorsOf = [&](size_t choice) {
    std::vector<size_t> found = body->dependencies[choice];
    forEachRequirement(*body, choice,
                       [&](const Requirement &each) { bufferUses.findConflicts(each, found); });
    sortAndDeduplicate(found);
    return found;
  };
  const std::vector<size_t> implied = predecessorsOf(0);
  for (size_t choice = 1; choice < body->commands.size(); ++choice)
    if (predecessorsOf(choice) != implied)
      fail(errc::invalid, "the functions of a dynamic command group have different dependencies");
  predecessors.insert(predecessors.end(), implied.begin(), implied.end());
  sortAndDeduplicate(predecessors);

  const size_t index = nodes.size();
  // Whichever command is active later, the nodes that follow are ordered after it.
  for (size_t choice = 0; choice < body->commands.size(); ++choice)
    forEachRequirement(*body, choice,
                       [&](const Requirement &each) { bufferUses.add(each, index); });
  for (const size_t each : predecessors) {
    nodes[each].successors.push_back(index);
    leaves.erase(each);
  }
  leaves.insert(leaves.end(), index);
  nodes.push_back({*this, index, body, std::move(predecessors)});
  if (body->allocation.address)
    allocations.push_back(body->allocation);
  return index;
}

EventPtr Graph::record(CommandGroup &group) {
  if (!group.extras().parameters.empty())
    fail(errc::invalid, "a dynamic parameter is only for command_graph::add");
  const auto body = std::make_shared<NodeBody>();
  capture(body, group);

  const std::lock_guard lock(mutex);
  QueueState &queue = group.queue;
  Source &source = sources[queue.weak_from_this()];
  if (!source.isRecording) {
    if (recordingCount == 0)
      fail(errc::invalid, "a command depends on an event of a command graph that is not recording");
    startRecording(queue);
  }
  using enum QueueState::Barrier;
  const QueueState::Barrier barrier = group.ordering.barrier;
  std::vector<size_t> predecessors;
  if (barrier == AfterAll)
    predecessors = std::exchange(source.unfenced, {});
  if (source.gate)
    predecessors.push_back(*source.gate);
  const size_t index = append(body, std::move(predecessors));
  if (queue.isInOrder || barrier != None)
    source.gate = index;
  else
    source.unfenced.push_back(index);
  forEachRequirement(*body, 0, [&](const Requirement &each) {
    if (recordedBuffers.insert(each.object).second)
      ++each.object->recordings;
  });

  auto event = std::make_shared<Event>(Event::State::Complete, nullptr);
  event->device = &device;
  event->recorded = std::make_shared<RecordedCommand>(RecordedCommand{weak_from_this(), index});
  return event;
}

void Graph::evaluate(const std::shared_ptr<NodeBody> &body,
                     const std::function<void(sycl::handler &)> &function) {
  std::unique_lock lock(mutex);
  if (!standIn)
    standIn = std::make_shared<QueueState>(context, device, nullptr, sycl::property_list());
  lock.unlock();
  CommandGroup group(*standIn, true);
  function(group.handler);
  if (group.ordering.barrier != QueueState::Barrier::None)
    fail(errc::invalid,
         "a barrier orders a queue's commands, so a command graph can only record one");
  capture(body, group);
}

std::shared_ptr<GraphNode> Graph::add(const std::shared_ptr<NodeBody> &body,
                                      std::span<const GraphNode *const> named, bool followsLeaves) {
  const std::lock_guard lock(mutex);
  refuseWhileRecording();
  std::vector<size_t> predecessors;
  if (followsLeaves)
    predecessors.assign(leaves.begin(), leaves.end());
  for (const GraphNode *each : named) {
    requireOwn(*each);
    predecessors.push_back(each->index);
  }
  return share(append(body, std::move(predecessors)));
}

bool Graph::hasPath(size_t from, size_t to) const {
  if ((isSorted && from > to) || nodes[to].predecessors.empty())
    return false;
  std::unordered_set<size_t> seen;
  for (std::vector<size_t> open = {from}; !open.empty();) {
    const size_t current = open.back();
    open.pop_back();
    if (current == to)
      return true;
    for (const size_t next : nodes[current].successors)
      if (seen.insert(next).second)
        open.push_back(next);
  }
  return false;
}

void Graph::addEdge(const GraphNode &from, const GraphNode &to) {
  const std::lock_guard lock(mutex);
  refuseWhileRecording();
  requireOwn(from);
  requireOwn(to);
  if (&from == &to || (checksCycles && hasPath(to.index, from.index)))
    fail(errc::invalid, "the edge would make a cycle in the command graph");
  if (from.successors.size() < to.predecessors.size()
          ? std::ranges::count(from.successors, to.index) != 0
          : std::ranges::count(to.predecessors, from.index) != 0)
    return;
  nodes[from.index].successors.push_back(to.index);
  nodes[to.index].predecessors.push_back(from.index);
  leaves.erase(from.index);
  isSorted &= from.index < to.index;
}

void Graph::reshape(const GraphNode &node, const sycl::detail::launch_shape &shape) {
  const std::lock_guard lock(mutex);
  NodeBody &body = *node.body;
  const auto changed = std::make_shared<Command>(*body.command());
  const auto apply = [&](auto &kernel, const auto &place) {
    if (kernel.dimensions() != shape.dimensions)
      fail(errc::invalid, "the new range has other dimensions than the kernel");
    kernel.reshape(shape, place);
  };
  if (auto *kernel = std::get_if<KernelAction>(&changed->action))
    apply(*kernel, device.properties);
  else if (auto *foreign = std::get_if<ForeignKernelAction>(&changed->action))
    apply(*foreign, device);
  else
    fail(errc::invalid, "only a kernel's node has a range");
  body.commands[body.active] = changed;
}

} // namespace dpcxx::runtime
