#include "tests/mocks/gpu/machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

struct dpcxx::runtime::gpu::opaque::GraphNode {
  const opaque::Graph *graph;
  size_t index;
  std::string_view kind;
  std::vector<size_t> dependencies;
  mock::Work work;
};

struct dpcxx::runtime::gpu::opaque::Graph {
  std::deque<opaque::GraphNode> nodes;
};

struct dpcxx::runtime::gpu::opaque::GraphInstance {
  opaque::Context *context;
  /// Each launch that has yet to run shares it.
  std::shared_ptr<opaque::Graph> graph;
  mock::Point lastLaunch = {};
};

namespace dpcxx::runtime::gpu::mock {
namespace {

/// From the last node back, each with only what it needs.
void run(const opaque::Graph &graph) {
  enum class State { New, Waiting, Done };
  std::vector<State> states(graph.nodes.size());
  std::vector<size_t> open;
  for (const opaque::GraphNode &node : graph.nodes)
    open.push_back(node.index);
  while (!open.empty()) {
    const opaque::GraphNode &node = graph.nodes[open.back()];
    if (states[node.index] == State::New) {
      states[node.index] = State::Waiting;
      open.insert(open.end(), node.dependencies.begin(), node.dependencies.end());
      continue;
    }
    open.pop_back();
    if (std::exchange(states[node.index], State::Done) != State::Done)
      node.work();
  }
}

void requireFinished(const opaque::GraphInstance &instance) {
  if (instance.graph.use_count() > 1)
    violate("a graph is updated or destroyed before its launches have ended");
}

} // namespace

Status addNode(opaque::GraphNode **result, opaque::Graph *graph,
               std::span<opaque::GraphNode *const> dependencies, std::string_view kind,
               const std::function<Work()> &makeWork) {
  return inContext([&] {
    opaque::GraphNode node = {graph, graph->nodes.size(), kind, {}, makeWork()};
    for (const opaque::GraphNode *each : dependencies) {
      if (!each || each->graph != graph)
        return InvalidValue;
      node.dependencies.push_back(each->index);
    }
    if (!node.work ||
        std::set(dependencies.begin(), dependencies.end()).size() != dependencies.size())
      return InvalidValue;
    *result = &graph->nodes.emplace_back(std::move(node));
    return Success;
  });
}

Status createGraph(opaque::Graph **graph, unsigned) {
  return inContext([&] { return *graph = new opaque::Graph, Success; });
}
Status destroyGraph(opaque::Graph *graph) { return delete graph, Success; }

Status addEmptyNode(opaque::GraphNode **node, opaque::Graph *graph,
                    opaque::GraphNode *const *dependencies, size_t count) {
  return addNode(node, graph, {dependencies, count}, "empty", [] { return [] {}; });
}

Status instantiateGraph(opaque::GraphInstance **instance, opaque::Graph *graph,
                        unsigned long long) {
  countCall(__func__);
  if (setting("NO_GRAPHS"))
    return NotSupported;
  return inContext([&] {
    return *instance =
               new opaque::GraphInstance{currentContext(), std::make_shared<opaque::Graph>(*graph)},
           Success;
  });
}
Status updateInstance(opaque::GraphInstance *instance, opaque::Graph *graph, opaque::GraphNode **,
                      int *) {
  countCall(__func__);
  return inContext([&] {
    requireFinished(*instance);
    if (!std::ranges::equal(instance->graph->nodes, graph->nodes,
                            [](const auto &old, const auto &next) {
                              return old.kind == next.kind && old.dependencies == next.dependencies;
                            }))
      return UpdateFailure;
    return *instance->graph = *graph, Success;
  });
}
Status launchInstance(opaque::GraphInstance *instance, opaque::Stream *stream) {
  countCall(__func__);
  return inContext([&] {
    if (instance->context != currentContext())
      return InvalidValue;
    const Status status =
        enqueue(stream, {[graph = instance->graph] { run(*graph); }, instance->lastLaunch});
    instance->lastLaunch = {stream->lane, stream->lane->done + stream->lane->pending.size()};
    return status;
  });
}
Status destroyInstance(opaque::GraphInstance *instance) {
  countCall(__func__);
  return inContext([&] { return requireFinished(*instance), delete instance, Success; });
}

} // namespace dpcxx::runtime::gpu::mock
