#include "phases/execute/executor.hpp"

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>

using namespace dpcxx;

namespace {

/// Ends running tasks in a seeded random order, and checks that none starts too early.
struct FakeRunner : Runner {
  FakeRunner(const Plan &plan, size_t slots, unsigned seed)
      : plan(plan), slots(slots), random(seed) {}

  llvm::Expected<size_t> prepare(NodeId id) override {
    for (const NodeId dependency : plan.dependenciesOf(plan.nodes[id]))
      CHECK((completed.contains(dependency) ||
             plan.nodes[dependency].command.runs == Command::Runs::Nothing));
    return plan.nodes[id].perImage ? images : 1;
  }
  bool tryStart(Task task) override {
    if (running.size() == slots)
      return false;
    CHECK(started.insert(task).second);
    order.push_back(task.node);
    running.push_back(task);
    mostAtOnce = std::max(mostAtOnce, running.size());
    return true;
  }
  std::optional<Outcome> wait() override {
    REQUIRE_FALSE(running.empty());
    const Task task = running[random() % running.size()];
    cancel(task);
    Outcome outcome{task, !failing.contains(task.node), diagnostics[task.node], ""};
    if (!outcome.succeeded)
      outcome.diagnostics.push_back({.message = "node " + std::to_string(task.node)});
    return outcome;
  }
  void cancel(Task task) override { std::erase(running, task); }
  llvm::Error complete(NodeId id) override {
    completed.insert(id);
    return llvm::Error::success();
  }

  const Plan &plan;
  size_t slots, images = 3, mostAtOnce = 0;
  std::mt19937 random;
  std::vector<Task> running;
  std::set<Task> started;
  std::vector<NodeId> order;
  std::set<NodeId> completed, failing;
  std::map<NodeId, std::vector<Diagnostic>> diagnostics;
};

AnyFile addNode(Plan &plan, const Owner &owner, const std::vector<AnyFile> &inputs,
                bool makesList = false) {
  const AnyFile result = plan.file(type::Ir, "file", makesList);
  Command command = Command::program("tool").write("", result);
  for (const AnyFile input : inputs)
    command.read("", input);
  plan.add(owner, phase::Backend, command);
  return result;
}

/// Groups of independent sources, then a group that may read from any of them.
Plan randomPlan(std::mt19937 &random) {
  Plan plan("dpcxx", "host");
  constexpr unsigned Groups = 4;
  for (unsigned group = 0; group < Groups; ++group) {
    const FileId first = group + 1 == Groups ? 0 : plan.files.size();
    for (unsigned count = 1 + random() % 6; count > 0; --count) {
      std::vector<AnyFile> inputs;
      for (FileId file = first; file < plan.files.size(); ++file)
        if (random() % 3 == 0)
          inputs.push_back(plan.nodes[file].command.outputs.front());
      addNode(plan, {.group = group}, inputs, random() % 3 == 0);
    }
  }
  return plan;
}

std::pair<Verdict, std::string> run(const Plan &plan, FakeRunner &runner,
                                    size_t stepsUntilCancel = SIZE_MAX) {
  std::string printed;
  const Verdict verdict =
      execute(plan, runner,
              {.onDiagnostic = [&](const Diagnostic &each) { printed += render(each); },
               .isCancelled = [&] { return stepsUntilCancel-- == 0; }});
  CHECK(runner.running.empty());
  return {verdict, printed};
}

} // namespace

TEST_CASE("independent nodes and the images of one node run at the same time") {
  Plan plan("dpcxx", "host");
  addNode(plan, {}, {addNode(plan, {}, {}, true)}, true);
  addNode(plan, {}, {});
  FakeRunner runner(plan, 8, 0);
  CHECK(run(plan, runner).first == Verdict::Succeeded);
  CHECK(runner.started.size() == 5);
  CHECK(runner.mostAtOnce >= 3);
}

TEST_CASE("one target's single steps start before another's images") {
  Plan plan("dpcxx", "host");
  for (int target = 0; target < 2; ++target)
    addNode(plan, {}, {addNode(plan, {}, {}, true)}, true);
  FakeRunner runner(plan, 1, 0);
  CHECK(run(plan, runner).first == Verdict::Succeeded);
  CHECK(runner.order == std::vector<NodeId>{0, 2, 1, 1, 1, 3, 3, 3});
}

TEST_CASE("a node with no image completes without running") {
  Plan plan("dpcxx", "host");
  addNode(plan, {}, {addNode(plan, {}, {addNode(plan, {}, {}, true)}, true)});
  FakeRunner runner(plan, 1, 0);
  runner.images = 0;
  CHECK(run(plan, runner).first == Verdict::Succeeded);
  CHECK(runner.started == std::set<Task>{{0, 0}, {2, 0}});
}

TEST_CASE("a failure starts nothing that needs it, and nothing of a later file") {
  Plan plan("dpcxx", "host");
  addNode(plan, {}, {addNode(plan, {}, {})});
  addNode(plan, {.group = 1}, {});
  FakeRunner runner(plan, 1, 0);
  runner.failing = {0};
  CHECK(run(plan, runner) == std::pair{Verdict::Failed, std::string("dpcxx: error: node 0\n")});
  CHECK(runner.started.size() == 1);
}

TEST_CASE("what all passes report is printed once, and what only some report names them") {
  Plan plan("dpcxx", "host");
  addNode(plan, {.side = Side::Host}, {});
  addNode(plan, {Side::Device, TargetName{.name = "nvptx64", .architecture = "sm_90"}}, {});
  const Diagnostic shared{.severity = Severity::Warning, .message = "shared"};
  FakeRunner runner(plan, 2, 0);
  runner.diagnostics = {{0, {shared}},
                        {1, {{.severity = Severity::Warning, .message = "own"}, shared}}};
  CHECK(run(plan, runner).second == "dpcxx: warning: shared\ndpcxx: warning: own\ndpcxx: note: "
                                    "only when compiling for nvptx64-sm_90\n");
}

TEST_CASE("under random failures the diagnostics depend on neither timing nor the job count") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Plan plan = randomPlan(random);
    FakeRunner serial(plan, 1, seed), parallel(plan, 2 + random() % 6, seed),
        cancelled(plan, 3, seed);
    for (NodeId id = 0; id < plan.nodes.size(); ++id)
      if (random() % 12 == 0)
        serial.failing.insert(id);
    parallel.failing = cancelled.failing = serial.failing;

    const auto expected = run(plan, serial);
    CHECK((expected.first == Verdict::Succeeded) == serial.failing.empty());
    CHECK(run(plan, parallel) == expected);
    const auto [verdict, printed] = run(plan, cancelled, random() % 10);
    CHECK((verdict == Verdict::Cancelled || verdict == expected.first));
    CHECK(expected.second.starts_with(printed));
  }
}
