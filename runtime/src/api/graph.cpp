#include "runtime/src/graphs/dynamic_parameter.hpp"
#include "runtime/src/graphs/executable_graph.hpp"

#include <sycl/ext/oneapi/experimental/graph.hpp>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

namespace api = ext::oneapi::experimental;
using api::node;

Graph &graphOf(const detail::modifiable_graph &graph) { return *state_of(graph).graph; }

std::shared_ptr<GraphOwner> newGraph(const context &owner, const device &target,
                                     const property_list &properties) {
  DeviceState *inContext = state_of(owner).find(state_of(target));
  if (!inContext)
    fail(errc::invalid, "the command graph's device is not in its context");
  auto state = std::make_shared<GraphOwner>(
      std::make_shared<Graph>(shared_state(owner), *inContext, properties));
  state->graph->owner = state;
  return state;
}

std::vector<const GraphNode *> statesOf(const detail::list<node> &nodes) {
  std::vector<const GraphNode *> states;
  for (const node &each : nodes)
    states.push_back(&state_of(each));
  return states;
}

node addTo(Graph &graph, const std::shared_ptr<NodeBody> &body,
           const detail::list<node> &predecessors, const property_list &properties) {
  return {detail::from_state,
          graph.add(body, statesOf(predecessors),
                    properties.has_property<api::property::node::depends_on_all_leaves>())};
}

} // namespace

void handler::ext_oneapi_graph(const detail::executable_graph &graph) {
  m_group.setAction<NoAction>(NodeType::subgraph);
  m_group.extras().graph = shared_state(graph);
}

void handler::require(const detail::dynamic_parameter_base &parameter) {
  m_group.extras().parameters.emplace_back(std::nullopt, shared_state(parameter));
}

void handler::set_dynamic_argument(int index, const detail::dynamic_parameter_base &parameter) {
  m_group.extras().parameters.emplace_back(index, shared_state(parameter));
}

api::queue_state queue::ext_oneapi_get_state() const {
  return stateOf(*this).recorder() ? api::queue_state::recording : api::queue_state::executing;
}

std::shared_ptr<void> queue::recording_graph() const {
  const auto graph = std::static_pointer_cast<Graph>(stateOf(*this).recorder());
  std::shared_ptr<GraphOwner> owner = graph ? graph->owner.lock() : nullptr;
  if (!owner)
    fail(errc::invalid, "the queue is not recording to a command graph");
  return owner;
}

namespace ext::oneapi::experimental {

node_type node::get_type() const { return state_of(*this).body->type; }

node node::get_node_from_event(const event &command) {
  const auto &recorded = state_of(command).recorded;
  const auto graph = std::static_pointer_cast<Graph>(recorded ? recorded->graph.lock() : nullptr);
  if (!graph)
    fail(errc::invalid, "the event is not that of a node in a command graph");
  const std::lock_guard lock(graph->mutex);
  return {sycl::detail::from_state, graph->share(recorded->node)};
}

sycl::detail::list<node> node::neighbours(bool areLater) const {
  GraphNode &self = state_of(*this);
  const std::lock_guard lock(self.graph.mutex);
  std::vector<node> found;
  for (const size_t index : areLater ? self.successors : self.predecessors)
    found.emplace_back(sycl::detail::from_state, self.graph.share(index));
  return found;
}

void node::reshape(const sycl::detail::launch_shape &shape) {
  state_of(*this).graph.reshape(state_of(*this), shape);
}

void dynamic_command_group::open(const sycl::detail::modifiable_graph &graph, std::size_t count) {
  if (count == 0)
    fail(errc::invalid, "a dynamic command group needs at least one function");
  m_state = std::make_shared<DynamicGroup>(
      DynamicGroup{state_of(graph).graph, std::make_shared<NodeBody>()});
}

void dynamic_command_group::append(sycl::detail::group_function function) {
  const auto &[graph, body] = state_of(*this);
  graph->evaluate(body, [&](handler &group) { function.call(function.object, group); });
  if (body->type != node_type::kernel && body->type != node_type::host_task)
    fail(errc::invalid, "a dynamic command group can hold only kernels or host tasks");
}

std::size_t dynamic_command_group::get_active_index() const {
  const auto &[graph, body] = state_of(*this);
  const std::lock_guard lock(graph->mutex);
  return body->active;
}

void dynamic_command_group::set_active_index(std::size_t index) {
  const auto &[graph, body] = state_of(*this);
  const std::lock_guard lock(graph->mutex);
  if (index >= body->commands.size())
    fail(errc::invalid, "the dynamic command group has no function " + std::to_string(index));
  body->active = index;
}

} // namespace ext::oneapi::experimental

namespace detail {

void executable_graph::update(const node &changed) { update(list<node>{changed}); }
void executable_graph::update(const list<node> &changed) {
  state_of(*this).update(statesOf(changed));
}
void executable_graph::update(const modifiable_graph &source) {
  state_of(*this).update(graphOf(source));
}
std::size_t executable_graph::get_required_mem_size() const noexcept {
  return state_of(*this).ownedMemorySize();
}

modifiable_graph::modifiable_graph(const context &owner, const device &target,
                                   const property_list &properties)
    : handle(from_state, newGraph(owner, target, properties)) {}
modifiable_graph::modifiable_graph(const device &target, const property_list &properties)
    : modifiable_graph(target.get_platform().khr_get_default_context(), target, properties) {}
modifiable_graph::modifiable_graph(const queue &source, const property_list &properties)
    : modifiable_graph(source.get_context(), source.get_device(), properties) {}

api::command_graph<api::graph_state::executable>
modifiable_graph::finalize(const property_list &properties) const {
  return {from_state, ExecutableGraph::finalize(graphOf(*this), properties)};
}

void modifiable_graph::begin_recording(const queue &source, const property_list &) {
  graphOf(*this).beginRecording(stateOf(source));
}

void modifiable_graph::begin_recording(const list<queue> &sources, const property_list &) {
  for (const queue &each : sources)
    begin_recording(each);
}

void modifiable_graph::end_recording() { graphOf(*this).endRecording(); }
void modifiable_graph::end_recording(const queue &source) {
  graphOf(*this).endRecording(stateOf(source));
}

void modifiable_graph::end_recording(const list<queue> &sources) {
  for (const queue &each : sources)
    end_recording(each);
}

list<node> modifiable_graph::listed_in(const property_list &properties) {
  using api::property::node::depends_on;
  return properties.has_property<depends_on>() ? properties.get_property<depends_on>().m_nodes
                                               : list<node>();
}

node modifiable_graph::add(const property_list &properties) {
  const auto body = std::make_shared<NodeBody>();
  body->commands = {std::make_shared<Command>()};
  body->dependencies.emplace_back();
  return addTo(graphOf(*this), body, listed_in(properties), properties);
}

node modifiable_graph::add(const api::dynamic_command_group &group,
                           const property_list &properties) {
  if (state_of(group).graph != state_of(*this).graph)
    fail(errc::invalid, "the dynamic command group was made for another command graph");
  return addTo(graphOf(*this), state_of(group).body, listed_in(properties), properties);
}

node modifiable_graph::add_group(group_function function, const property_list &properties) {
  const auto body = std::make_shared<NodeBody>();
  graphOf(*this).evaluate(body, [&](handler &group) { function.call(function.object, group); });
  return addTo(graphOf(*this), body, listed_in(properties), properties);
}

void modifiable_graph::make_edge(const node &source, const node &destination) {
  graphOf(*this).addEdge(state_of(source), state_of(destination));
}

void modifiable_graph::print(const char *path, bool verbose) const {
  graphOf(*this).print(path, verbose);
}

list<node> modifiable_graph::nodes(bool onlyRoots) const {
  Graph &graph = graphOf(*this);
  const std::lock_guard lock(graph.mutex);
  std::vector<node> found;
  for (const GraphNode &each : graph.nodes)
    if (!onlyRoots || each.predecessors.empty())
      found.emplace_back(from_state, graph.share(each.index));
  return found;
}

bool modifiable_graph::empty() const {
  const std::lock_guard lock(graphOf(*this).mutex);
  return graphOf(*this).nodes.empty();
}

std::size_t modifiable_graph::get_id() const noexcept { return graphOf(*this).id; }

dynamic_parameter_base::dynamic_parameter_base()
    : handle(from_state, std::make_shared<DynamicParameter>()) {}

void dynamic_parameter_base::set_accessor(const accessor_handle &accessor) {
  state_of(*this).update({argumentFor(stateOf(accessor)), accessor});
}

void dynamic_parameter_base::set_value(const void *value, std::size_t size, bool isPointer) {
  state_of(*this).update({argumentFor(value, size, isPointer)});
}

} // namespace detail
} // namespace sycl
