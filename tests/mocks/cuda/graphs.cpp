#include "tests/mocks/cuda/machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

using dpcxx::runtime::cuda::Work;

struct CUgraphNode_st {
  const CUgraph_st *graph;
  size_t index;
  std::string_view kind;
  std::vector<size_t> dependencies;
  Work work;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st {
  CUctx_st *context;
  /// Each launch that has yet to run shares it.
  std::shared_ptr<CUgraph_st> graph;
  dpcxx::runtime::cuda::Point lastLaunch = {};
};

namespace dpcxx::runtime::cuda {
namespace {

Status addNode(CUgraphNode_st **result, CUgraph_st *graph,
               std::span<CUgraphNode_st *const> dependencies, std::string_view kind,
               const std::function<Work()> &makeWork) {
  return inContext([&] {
    CUgraphNode_st node = {graph, graph->nodes.size(), kind, {}, makeWork()};
    for (const CUgraphNode_st *each : dependencies) {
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

/// From the last node back, each with only what it needs.
void run(const CUgraph_st &graph) {
  enum class State { New, Waiting, Done };
  std::vector<State> states(graph.nodes.size());
  std::vector<size_t> open;
  for (const CUgraphNode_st &node : graph.nodes)
    open.push_back(node.index);
  while (!open.empty()) {
    const CUgraphNode_st &node = graph.nodes[open.back()];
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

void requireFinished(const CUgraphExec_st &instance) {
  if (instance.graph.use_count() > 1)
    violate("a graph is updated or destroyed before its launches have ended");
}

CopySide2D flatten(const CopySide3D &side) {
  return {side.x, side.y, side.type, side.host, side.device, side.array, side.pitch};
}

} // namespace

extern "C" {

Status cuGraphCreate(CUgraph_st **graph, unsigned) {
  return inContext([&] { return *graph = new CUgraph_st, Success; });
}
Status cuGraphDestroy(CUgraph_st *graph) { return delete graph, Success; }

Status cuGraphAddEmptyNode(CUgraphNode_st **node, CUgraph_st *graph,
                           CUgraphNode_st *const *dependencies, size_t count) {
  return addNode(node, graph, {dependencies, count}, "empty", [] { return [] {}; });
}
Status cuGraphAddKernelNode(CUgraphNode_st **node, CUgraph_st *graph,
                            CUgraphNode_st *const *dependencies, size_t count,
                            const KernelCall *call) {
  return addNode(node, graph, {dependencies, count}, "kernel", [&] { return workOf(*call); });
}
Status cuGraphAddMemcpyNode(CUgraphNode_st **node, CUgraph_st *graph,
                            CUgraphNode_st *const *dependencies, size_t count, const Copy3D *copy,
                            CUctx_st *context) {
  if (context != currentContext() || copy->depth != 1)
    return InvalidValue;
  return addNode(node, graph, {dependencies, count}, "copy", [&] {
    return workOf(
        Copy2D{flatten(copy->source), flatten(copy->destination), copy->width, copy->height});
  });
}
Status cuGraphAddMemsetNode(CUgraphNode_st **node, CUgraph_st *graph,
                            CUgraphNode_st *const *dependencies, size_t count, const Memset *task,
                            CUctx_st *context) {
  if (context != currentContext())
    return InvalidValue;
  return addNode(node, graph, {dependencies, count}, "memset", [&] { return workOf(*task); });
}

Status cuGraphInstantiateWithFlags(CUgraphExec_st **instance, CUgraph_st *graph,
                                   unsigned long long) {
  countCall(__func__);
  if (std::getenv("MOCK_CUDA_NO_GRAPHS"))
    return NotSupported;
  return inContext([&] {
    return *instance = new CUgraphExec_st{currentContext(), std::make_shared<CUgraph_st>(*graph)},
           Success;
  });
}
Status cuGraphExecUpdate(CUgraphExec_st *instance, CUgraph_st *graph, CUgraphNode_st **, int *) {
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
Status cuGraphLaunch(CUgraphExec_st *instance, CUstream_st *stream) {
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
Status cuGraphExecDestroy(CUgraphExec_st *instance) {
  countCall(__func__);
  return inContext([&] { return requireFinished(*instance), delete instance, Success; });
}
}

} // namespace dpcxx::runtime::cuda
