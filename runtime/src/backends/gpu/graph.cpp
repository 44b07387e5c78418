// Graphs are built node by node. Capturing a stream would take less code, but while a capture
// lasts, any thread's wait for the whole context fails and spoils it.
#include "runtime/src/backends/gpu/graph.hpp"

#include "runtime/src/backends/gpu/encoding.hpp"
#include "runtime/src/backends/gpu/stream.hpp"

#include <algorithm>
#include <list>
#include <unordered_set>
#include <utility>

namespace dpcxx::runtime::gpu {
namespace {

/// The patterns of fills, which a graph copies from the host at each launch.
using Patterns = std::list<std::vector<std::byte>>;

struct GpuGraph final : NativeGraph {
  explicit GpuGraph(Context &context) : context(context) {}
  ~GpuGraph() override {
    const Context::Scope scope(context);
    if (instance)
      context.driver.destroyInstance(instance);
  }
  void launch(Stream &stream) override {
    static_cast<GpuStream &>(stream).launchGraph(instance);
    // A later copy from that memory may read it as soon as it is called. In a stream, a copy to it
    // waits too.
    if (writesOrdinaryMemory)
      stream.finish();
  }

  Context &context;
  opaque::GraphInstance *instance = nullptr;
  Patterns patterns;
  bool writesOrdinaryMemory = false;
};

class GpuGraphBuilder final : public GraphBuilder {
public:
  GpuGraphBuilder(Context &context, SharedScalars &sharedScalars, const DeviceProperties &device)
      : driver(context.driver), context(context), scope(context), sharedScalars(sharedScalars),
        device(device) {
    driver.require(driver.createGraph(&graph, 0), "create a graph");
  }
  ~GpuGraphBuilder() override { driver.destroyGraph(graph); }

  void beginNode(std::span<const size_t> predecessors) override {
    // A node without commands stands for what it follows, and must not pass on a long list.
    if (frontier.size() > 1)
      add(driver.addEmptyNode);
    if (std::exchange(hasBegun, true))
      ends.push_back(frontier.empty() ? nullptr : frontier.front());
    frontier.clear();
    for (const size_t each : predecessors)
      if (ends[each])
        frontier.push_back(ends[each]);
    // The driver takes no dependency twice. To update a graph it pairs them by their order.
    std::unordered_set<opaque::GraphNode *> seen;
    if (frontier.size() > 1)
      std::erase_if(frontier, [&](opaque::GraphNode *node) { return !seen.insert(node).second; });
  }

  void launch(const Launch &launch) override {
    if (launch.isCooperative)
      driver.fail(Status::NotSupported, "record a cooperative launch");
    sharedScalars.observe(launch);
    encodeLaunch(launch, device, [&](const KernelCall &call) { add(driver.addKernelNode, &call); });
  }

  void copy(void *destination, const void *source, size_t size) override {
    copyRows(static_cast<std::byte *>(destination), size, static_cast<const std::byte *>(source),
             size, {size, 1});
  }

  void copyRows(std::byte *destination, size_t destinationPitch, const std::byte *source,
                size_t sourcePitch, Rows rows) override {
    const Copy copy = {destination, destinationPitch, source, sourcePitch, rows};
    const bool readsPageable = isPageable(source, sourcePitch, rows),
               writesPageable = isPageable(destination, destinationPitch, rows);
    // The driver does not say when in a graph it reads ordinary host memory.
    if (writesPageable) {
      writtenBegin = std::min(writtenBegin, uintptr_t(destination));
      writtenEnd = std::max(writtenEnd, uintptr_t(destination) + rows.count * destinationPitch);
    }
    if (readsPageable &&
        (writesPageable || (uintptr_t(source) < writtenEnd &&
                            uintptr_t(source) + rows.count * sourcePitch > writtenBegin)))
      driver.fail(Status::NotSupported, "record such a copy from ordinary host memory");
    add(driver.addCopyNode, &copy, context.handle());
  }

  void fill(void *destination, std::span<const std::byte> pattern, size_t count) override {
    const std::span memory(static_cast<std::byte *>(destination), pattern.size() * count);
    if (encodeFill(driver, memory, pattern, *this, [&](const Memset &task) { set(task); }))
      return;
    copy(destination, patterns.emplace_back(pattern.begin(), pattern.end()).data(), pattern.size());
    repeatByCopying(*this, memory, pattern.size());
  }

  void fillRows(std::byte *destination, size_t pitch, std::span<const std::byte> pattern,
                Rows rows) override {
    if (const auto task = memsetOf(destination, pitch, pattern, rows))
      return set(*task);
    GraphBuilder::fillRows(destination, pitch, pattern, rows);
  }

  // A hint, for which graphs have no node.
  void prefetch(const void *, size_t) override {}

  std::unique_ptr<NativeGraph> finish(std::unique_ptr<NativeGraph> reusable) override {
    opaque::GraphNode *obstacle = nullptr;
    int reason = 0;
    if (!reusable || driver.updateInstance(static_cast<GpuGraph &>(*reusable).instance, graph,
                                           &obstacle, &reason) != Status::Success) {
      auto fresh = std::make_unique<GpuGraph>(context);
      driver.require(driver.instantiateGraph(&fresh->instance, graph, 0), "instantiate a graph");
      reusable = std::move(fresh);
    }
    auto &result = static_cast<GpuGraph &>(*reusable);
    result.patterns = std::move(patterns);
    result.writesOrdinaryMemory = writtenEnd != 0;
    return reusable;
  }

private:
  template <typename Function, typename... Details>
  void add(Function function, Details... details) {
    opaque::GraphNode *node = nullptr;
    driver.require(function(&node, graph, frontier.empty() ? nullptr : frontier.data(),
                            frontier.size(), details...),
                   "add a node to a graph");
    frontier = {node};
  }

  void set(const Memset &task) { add(driver.addMemsetNode, &task, context.handle()); }

  bool isPageable(const void *address, size_t pitch, Rows rows) const {
    // The graph may outlive the lock on those pages.
    if (context.pinned->overlaps(address, (rows.count - 1) * pitch + rows.width))
      driver.fail(Status::NotSupported, "record a copy of memory that is pinned for a time");
    return driver.isPageable(address);
  }

  const Driver &driver;
  Context &context;
  const Context::Scope scope;
  SharedScalars &sharedScalars;
  const DeviceProperties &device;
  opaque::Graph *graph = nullptr;
  Patterns patterns;
  /// What the next command follows.
  std::vector<opaque::GraphNode *> frontier;
  /// For each finished node of ours, the driver's node with which it ends; null if there is none.
  std::vector<opaque::GraphNode *> ends;
  bool hasBegun = false;
  /// Around all the ordinary host memory that the commands so far write.
  uintptr_t writtenBegin = UINTPTR_MAX, writtenEnd = 0;
};

} // namespace

std::unique_ptr<GraphBuilder> createGraphBuilder(Context &context, SharedScalars &sharedScalars,
                                                 const DeviceProperties &device) {
  return std::make_unique<GpuGraphBuilder>(context, sharedScalars, device);
}

} // namespace dpcxx::runtime::gpu
