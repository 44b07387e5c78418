#include "phases/views/print.hpp"
#include "phases/views/timing.hpp"

#include <llvm/Support/Format.h>

namespace dpcxx {

using Seconds = std::chrono::duration<double>;

void printTimeReport(const Plan &plan, llvm::ArrayRef<TaskTiming> timings, llvm::raw_ostream &out) {
  struct Row {
    size_t tasks = 0, cached = 0;
    Seconds wall{}, longestTask{}, cpu{};
    uint64_t peakBytes = 0;
    /// The longest chain of work that ends with this node, and the node before it there.
    Seconds path{};
    std::optional<NodeId> predecessor;
    bool critical = false;
  };
  std::vector<Row> rows(plan.nodes.size());
  for (const TaskTiming &timing : timings) {
    Row &row = rows[timing.task.node];
    const Seconds wall = timing.end - timing.start;
    ++row.tasks;
    row.cached += timing.cached;
    row.wall += wall;
    row.longestTask = std::max(row.longestTask, wall);
    row.cpu += timing.cpuTime;
    row.peakBytes = std::max(row.peakBytes, timing.peakBytes);
  }
  if (rows.empty())
    return;

  for (auto [id, row] : llvm::enumerate(rows)) {
    for (const NodeId dependency : plan.dependenciesOf(plan.nodes[id]))
      if (!row.predecessor || rows[dependency].path > rows[*row.predecessor].path)
        row.predecessor = dependency;
    row.path = row.longestTask + (row.predecessor ? rows[*row.predecessor].path : Seconds());
  }
  const auto last = llvm::max_element(
      rows, [](const Row &left, const Row &right) { return left.path < right.path; });
  for (std::optional<NodeId> id = last - rows.begin(); id; id = rows[*id].predecessor)
    rows[*id].critical = true;

  out << "   wall s   CPU s  peak MB  node\n";
  for (const auto [id, row] : llvm::enumerate(rows)) {
    if (row.tasks == 0)
      continue;
    out << llvm::format("%c %7.3f %7.3f %8.0f  ", row.critical ? '*' : ' ', row.wall.count(),
                        row.cpu.count(), static_cast<double>(row.peakBytes) / 1e6)
        << describe(plan, id);
    if (plan.nodes[id].perImage)
      out << ", " << row.tasks << (row.tasks == 1 ? " part, " : " parts, ") << row.cached
          << " cached";
    out << '\n';
  }
  out << llvm::format("* %7.3f on the critical path\n", last->path.count());
}

} // namespace dpcxx
