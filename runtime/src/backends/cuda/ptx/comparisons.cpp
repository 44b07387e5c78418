// A register with several writers, such as a loop's counter, has a range only at a given place. So
// we walk the paths that a thread can take, and follow a branch only where its predicate allows.
//
// A label keeps the ranges of the first walk to arrive, less those that a later one has exceeded,
// and the code after it is walked again whenever it loses one. Once none does, they hold at each
// arrival of a thread, by induction over its steps. So does an outcome that all walks agree on.
#include "runtime/src/backends/cuda/ptx/comparisons.hpp"

#include <map>
#include <set>

namespace dpcxx::runtime::cuda::ptx {
namespace {

/// By the statement's index. Nothing where it is open.
using Outcomes = std::map<size_t, std::optional<bool>>;

class Walker {
public:
  Walker(const Entry &entry, const Ranges &always) : body(entry.body), always(always) {}

  /// Empty if the paths are not known, or too many.
  Outcomes run() {
    constexpr size_t MaxWork = 1 << 20;
    if (!findLabels())
      return {};
    arrive(0, {});
    while (!pending.empty() && work < MaxWork)
      walk(pending.extract(pending.begin()).value());
    return pending.empty() ? outcomes : Outcomes();
  }

private:
  bool findLabels() {
    int depth = 0;
    for (const Statement &statement : body) {
      depth += (statement.text == "{") - (statement.text == "}");
      if (statement.is("brx") || (depth > 1 && (!statement.label.empty() || statement.is("bra"))))
        return false;
      if (!statement.label.empty())
        labels[statement.label] = isNested.size();
      isNested.push_back(depth > 1);
    }
    return true;
  }

  void arrive(size_t at, const Ranges &here) {
    const auto isExceeded = [&](const Ranges::value_type &kept) {
      const auto now = here.find(kept.first);
      return now == here.end() || now->second.low < kept.second.low ||
             now->second.high > kept.second.high;
    };
    const auto [known, isFirst] = arrivals.try_emplace(at, here);
    work += known->second.size();
    if (isFirst || std::erase_if(known->second, isExceeded) != 0)
      pending.insert(at);
  }

  void walk(size_t start) {
    Ranges here = arrivals.at(start);
    for (size_t at = start; at < body.size(); ++at, ++work) {
      const Statement &statement = body[at];
      if (at != start && !statement.label.empty())
        return arrive(at, here);
      if (!statement.is("bra") && !statement.is("ret")) {
        apply(at, here);
        continue;
      }
      const std::optional<bool> jumps = isNested[at] ? std::nullopt : runs(statement, here);
      if (statement.is("bra") && jumps != false)
        arrive(labels.at(statement.operands.at(0)), here);
      if (jumps == true)
        return;
    }
  }

  /// A predicate register that is known has the range of 0 or of 1.
  static std::optional<bool> runs(const Statement &statement, const Ranges &here) {
    if (statement.predicate.empty())
      return true;
    const auto known = here.find(namesIn(statement.predicate).at(0));
    if (known == here.end())
      return std::nullopt;
    return (known->second.low != 0) != (statement.predicate.find('!') != std::string_view::npos);
  }

  void apply(size_t at, Ranges &here) {
    const Statement &statement = body[at];
    std::optional<Range> result;
    // A nested block may have registers of its own with the same names.
    if (statement.is("setp") && !isNested[at]) {
      const std::optional<bool> outcome = outcomeOf(statement, always, here);
      if (const auto earlier = outcomes.try_emplace(at, outcome).first; earlier->second != outcome)
        earlier->second.reset();
      if (outcome)
        result = {*outcome, *outcome};
    } else if (!isNested[at]) {
      result = rangeOf(statement, always, here);
    }
    for (const std::string_view name : statement.results())
      here.erase(name);
    if (result && !always.contains(statement.operands[0]))
      here[statement.operands[0]] = *result;
  }

  const std::vector<Statement> &body;
  const Ranges &always;
  std::vector<bool> isNested;
  std::map<std::string_view, size_t> labels;
  std::map<size_t, Ranges> arrivals;
  std::set<size_t> pending;
  Outcomes outcomes;
  size_t work = 0;
};

} // namespace

void decideComparisons(Entry &entry, const Ranges &ranges) {
  Outcomes outcomes = Walker(entry, ranges).run();
  for (size_t at = 0; Statement &statement : entry.body)
    if (const auto result = outcomes.try_emplace(at++, outcomeOf(statement, ranges)).first->second)
      statement.text =
          "mov.pred " + std::string(statement.operands[0]) + (*result ? ", -1;" : ", 0;");
}

} // namespace dpcxx::runtime::cuda::ptx
