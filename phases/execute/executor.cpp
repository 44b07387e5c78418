#include "phases/execute/executor.hpp"

#include "phases/execute/diagnostic_merge.hpp"

#include <limits>
#include <map>
#include <set>

namespace dpcxx {

namespace {

class Executor {
public:
  Executor(const Plan &plan, Runner &runner, const Observer &observer);
  Verdict run();

private:
  struct NodeState {
    std::vector<NodeId> consumers;
    size_t missingInputs = 0, unfinishedTasks = 0;
    bool started = false, failed = false;
  };
  struct Group {
    size_t unsettledNodes = 0;
    std::map<Task, Outcome> outcomes;
  };
  /// Within a group, single steps go before parts. Each is a link in a chain, which would otherwise
  /// run last and alone, while parts can fill any number of cores.
  struct StartOrder {
    const Plan &plan;
    auto rank(Task task) const {
      const Node &node = plan.nodes[task.node];
      return std::tuple(node.owner.group, node.perImage, task);
    }
    bool operator()(Task left, Task right) const { return rank(left) < rank(right); }
  };

  unsigned groupOf(NodeId node) const { return plan.nodes[node].owner.group; }
  void makeReady(NodeId);
  void startTasks();
  void record(Outcome);
  void fail(NodeId, llvm::Error);
  void finishNode(NodeId);
  void settleReleasedNodes();
  void abandonGroupsAfter(unsigned group);
  void reportSettledGroups();

  const Plan &plan;
  Runner &runner;
  const Observer &observer;
  std::vector<NodeState> nodes;
  std::map<unsigned, Group> groups;
  /// Nodes whose inputs have all been made or given up.
  std::set<NodeId> released;
  std::set<Task, StartOrder> ready{StartOrder{plan}};
  std::set<Task> running;
  static constexpr unsigned NoGroup = std::numeric_limits<unsigned>::max();
  unsigned firstFailedGroup = NoGroup;
};

} // namespace

Executor::Executor(const Plan &plan, Runner &runner, const Observer &observer)
    : plan(plan), runner(runner), observer(observer), nodes(plan.nodes.size()) {
  for (NodeId id = 0; id < nodes.size(); ++id) {
    ++groups[groupOf(id)].unsettledNodes;
    for (const NodeId dependency : plan.dependenciesOf(plan.nodes[id])) {
      nodes[dependency].consumers.push_back(id);
      ++nodes[id].missingInputs;
    }
    if (nodes[id].missingInputs == 0)
      released.insert(id);
  }
}

void Executor::fail(NodeId id, llvm::Error error) {
  nodes[id].failed = true;
  const Task task{id, std::numeric_limits<size_t>::max()};
  groups[groupOf(id)].outcomes[task] = {
      task, false, {{.message = llvm::toString(std::move(error))}}, ""};
  abandonGroupsAfter(groupOf(id));
}

void Executor::makeReady(NodeId id) {
  NodeState &node = nodes[id];
  if (!node.failed && groupOf(id) <= firstFailedGroup &&
      plan.nodes[id].command.runs != Command::Runs::Nothing) {
    if (llvm::Error error = runner.prepare(id).moveInto(node.unfinishedTasks))
      fail(id, std::move(error));
  }
  for (size_t image = 0; image < node.unfinishedTasks; ++image)
    ready.insert({id, image});
  if (node.unfinishedTasks == 0)
    finishNode(id);
}

void Executor::finishNode(NodeId id) {
  NodeState &node = nodes[id];
  node.failed |= groupOf(id) > firstFailedGroup;
  if (!node.failed && plan.nodes[id].command.runs != Command::Runs::Nothing)
    if (llvm::Error error = runner.complete(id))
      fail(id, std::move(error));
  if (node.started)
    observer.onNodeFinished(id, !node.failed);
  --groups[groupOf(id)].unsettledNodes;
  for (const NodeId consumer : node.consumers) {
    nodes[consumer].failed |= node.failed;
    if (--nodes[consumer].missingInputs == 0)
      released.insert(consumer);
  }
}

void Executor::settleReleasedNodes() {
  while (!released.empty())
    makeReady(released.extract(released.begin()).value());
}

void Executor::startTasks() {
  for (auto task = ready.begin(); task != ready.end();) {
    if (!runner.tryStart(*task)) {
      // Images have a limit of their own, so a later node may still get a slot.
      if (!plan.nodes[task->node].perImage)
        return;
      task = ready.upper_bound({task->node, std::numeric_limits<size_t>::max()});
      continue;
    }
    if (!std::exchange(nodes[task->node].started, true))
      observer.onNodeStarted(task->node);
    running.insert(*task);
    task = ready.erase(task);
  }
}

void Executor::record(Outcome outcome) {
  const Task task = outcome.task;
  running.erase(task);
  if (!outcome.succeeded) {
    nodes[task.node].failed = true;
    abandonGroupsAfter(groupOf(task.node));
  }
  groups[groupOf(task.node)].outcomes[task] = std::move(outcome);
  if (--nodes[task.node].unfinishedTasks == 0)
    finishNode(task.node);
}

void Executor::abandonGroupsAfter(unsigned group) {
  firstFailedGroup = std::min(firstFailedGroup, group);
  const auto isLater = [&](Task task) { return groupOf(task.node) > group; };
  for (const Task task : running)
    if (isLater(task))
      runner.cancel(task);
  std::erase_if(running, isLater);
  std::erase_if(ready, isLater);
}

void Executor::reportSettledGroups() {
  while (!groups.empty() && groups.begin()->first <= firstFailedGroup &&
         groups.begin()->second.unsettledNodes == 0) {
    DiagnosticMerge merge;
    for (auto &[task, outcome] : groups.begin()->second.outcomes) {
      const Node &node = plan.nodes[task.node];
      merge.add(node.phase->name.str() + " " + node.command.words.front().text, node.owner.name(),
                std::move(outcome.diagnostics));
      if (!outcome.standardOutput.empty())
        observer.onStandardOutput(outcome.standardOutput);
    }
    for (const Diagnostic &diagnostic : merge.take())
      observer.onDiagnostic(diagnostic);
    groups.erase(groups.begin());
  }
}

Verdict Executor::run() {
  while (!observer.isCancelled()) {
    settleReleasedNodes();
    reportSettledGroups();
    if (ready.empty() && running.empty())
      return firstFailedGroup == NoGroup ? Verdict::Succeeded : Verdict::Failed;
    startTasks();
    if (std::optional<Outcome> outcome = runner.wait())
      record(std::move(*outcome));
  }
  for (const Task task : running)
    runner.cancel(task);
  return Verdict::Cancelled;
}

Verdict execute(const Plan &plan, Runner &runner, const Observer &observer) {
  return Executor(plan, runner, observer).run();
}

} // namespace dpcxx
