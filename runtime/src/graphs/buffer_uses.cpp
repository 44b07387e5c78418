#include "runtime/src/graphs/buffer_uses.hpp"

namespace dpcxx::runtime {

void BufferUses::findConflicts(const Requirement &requirement, std::vector<size_t> &nodes) const {
  const auto known = objects.find(requirement.object);
  if (known == objects.end() || requirement.begin == requirement.end)
    return;
  const auto &runs = known->second;
  for (auto each = std::prev(runs.upper_bound(requirement.begin));
       each != runs.end() && each->first < requirement.end; ++each) {
    const auto &[writer, readers] = each->second;
    if (writer)
      nodes.push_back(*writer);
    if (requirement.writes)
      nodes.insert(nodes.end(), readers.begin(), readers.end());
  }
}

void BufferUses::add(const Requirement &requirement, size_t node) {
  if (requirement.begin == requirement.end)
    return;
  auto &runs = objects[requirement.object];
  runs.try_emplace(0);
  const auto splitAt = [&](size_t offset) {
    return runs.try_emplace(offset, std::prev(runs.upper_bound(offset))->second).first;
  };
  const auto first = splitAt(requirement.begin), end = splitAt(requirement.end);
  if (requirement.writes) {
    first->second = {node, {}};
    runs.erase(std::next(first), end);
  } else {
    for (auto each = first; each != end; ++each)
      each->second.readers.push_back(node);
  }
}

} // namespace dpcxx::runtime
