#include "phases/views/print.hpp"
#include "phases/views/timing.hpp"
#include "support/json_text.hpp"

#include <llvm/Support/JSON.h>

#include <map>

namespace dpcxx {

namespace json = llvm::json;
using Clock = TaskTiming::Clock;

static int64_t microseconds(Clock::duration duration) {
  return std::chrono::duration_cast<std::chrono::microseconds>(duration).count();
}

namespace {

/// Gives tasks rows. Tasks of one track share a row unless they overlap.
class Rows {
public:
  int64_t place(const std::string &track, const TaskTiming &timing) {
    size_t sameTrack = 0;
    for (auto [index, row] : llvm::enumerate(rows)) {
      if (row.track != track)
        continue;
      ++sameTrack;
      if (row.busyUntil <= timing.start) {
        row.busyUntil = timing.end;
        return index + 1;
      }
    }
    rows.push_back(
        {track, sameTrack == 0 ? track : track + " " + std::to_string(sameTrack + 1), timing.end});
    return rows.size();
  }

  void name(json::Array &events) const {
    for (const auto [index, row] : llvm::enumerate(rows))
      events.push_back(json::Object{{"ph", "M"},
                                    {"name", "thread_name"},
                                    {"pid", 1},
                                    {"tid", index + 1},
                                    {"ts", 0},
                                    {"args", json::Object{{"name", row.name}}}});
  }

private:
  struct Row {
    std::string track, name;
    Clock::time_point busyUntil;
  };
  std::vector<Row> rows;
};

} // namespace

static std::string trackOf(const Node &node) {
  const bool links =
      node.is(phase::HostLinker) || (node.owner.side == Side::Device && !node.owner.target);
  return links ? "link" : node.owner.name();
}

/// Moves a step's own events onto the build's clock and the task's row.
static void nest(json::Array &events, llvm::StringRef innerTrace, int64_t row,
                 Clock::time_point origin) {
  std::optional<json::Value> inner = llvm::expectedToOptional(json::parse(innerTrace));
  json::Object *root = inner ? inner->getAsObject() : nullptr;
  json::Array *innerEvents = root ? root->getArray("traceEvents") : nullptr;
  if (!innerEvents)
    return;
  const int64_t shift =
      root->getInteger("beginningOfTime").value_or(0) - microseconds(origin.time_since_epoch());
  for (json::Value &value : *innerEvents) {
    json::Object &event = *value.getAsObject();
    const llvm::StringRef phase = event.getString("ph").value_or("");
    const int64_t time = event.getInteger("ts").value_or(0) + shift;
    // Viewers match begin and end events by an id that every pass reuses, so each pair, whose
    // halves are adjacent, becomes one span.
    if (phase == "e") {
      json::Object &begin = *events.back().getAsObject();
      begin["dur"] = time - *begin.getInteger("ts");
    } else if ((phase == "X" || phase == "b") && !event.getString("name")->starts_with("Total ")) {
      event["ph"] = "X";
      event["ts"] = time;
      event["pid"] = 1;
      event["tid"] = row;
      event.erase("id");
      events.push_back(std::move(value));
    }
  }
}

std::string renderTrace(const Plan &plan, llvm::ArrayRef<TaskTiming> timings,
                        Clock::time_point origin, llvm::StringRef subject) {
  std::vector<TaskTiming> sorted = timings;
  llvm::sort(sorted, [](const TaskTiming &left, const TaskTiming &right) {
    return left.start < right.start;
  });
  json::Array events;
  Rows rows;
  for (const TaskTiming &timing : sorted) {
    const Node &node = plan.nodes[timing.task.node];
    const int64_t row = rows.place(trackOf(node), timing);
    nest(events, timing.innerTrace, row, origin);
    json::Object details{{"node", timing.task.node},
                         {"cpu us", timing.cpuTime.count()},
                         {"peak bytes", timing.peakBytes}};
    if (node.perImage) {
      details["image"] = timing.task.image;
      details["cached"] = timing.cached;
    }
    events.push_back(json::Object{{"ph", "X"},
                                  {"cat", "node"},
                                  {"name", jsonText(describe(plan, timing.task.node))},
                                  {"pid", 1},
                                  {"tid", row},
                                  {"ts", microseconds(timing.start - origin)},
                                  {"dur", microseconds(timing.end - timing.start)},
                                  {"args", std::move(details)}});
  }
  rows.name(events);
  // ClangBuildAnalyzer passes over files that lack a process of this name.
  events.push_back(json::Object{{"ph", "M"},
                                {"cat", ""},
                                {"name", "process_name"},
                                {"pid", 1},
                                {"tid", 0},
                                {"ts", 0},
                                {"args", json::Object{{"name", "clang (dpcxx)"}}}});
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(
      json::Object{{"traceEvents", std::move(events)},
                   {"beginningOfTime", microseconds(origin.time_since_epoch())},
                   {"subject", jsonText(subject)}});
  return text;
}

std::string subjectOfTrace(llvm::StringRef text) {
  const std::optional<json::Value> trace = llvm::expectedToOptional(json::parse(text));
  const json::Object *root = trace ? trace->getAsObject() : nullptr;
  return root ? root->getString("subject").value_or("").str() : "";
}

} // namespace dpcxx
