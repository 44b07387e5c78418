// The frame of a generated kernel: its range, its declarations, and its launch on both sides.
#include "tests/generated/generator.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <stdexcept>

namespace dpcxx::generated {

static bool mentions(const std::string &text, const std::string &name) {
  const auto isLetter = [&](size_t at) {
    return at < text.size() && (std::isalnum(text[at]) || text[at] == '_');
  };
  for (size_t at = 0; (at = text.find(name, at)) != std::string::npos; ++at)
    if (!isLetter(at - 1) && !isLetter(at + name.size()))
      return true;
  return false;
}

Generator::Generator(uint64_t seed) : seed(seed), random(seed) {
  isRegular = oneIn(4);
  isNdRange = !oneIn(isRegular ? 2 : 5);
  hasSubGroups = !isRegular && isNdRange && oneIn(3);
  hasAtomics = !isRegular && oneIn(4);
  hasLocks = !isRegular && oneIn(5);
  hasCalls = !isRegular && oneIn(5);
  hasArray = oneIn(3);
  hasRecords = oneIn(3);
  if (isNdRange && !oneIn(3))
    groupArrays.push_back(Local);
  if (isNdRange && oneIn(4))
    groupArrays.push_back(Global);
  stride = isRegular ? 2 + below(3) : 1 + below(4);
  isPlanar = !isRegular && oneIn(3);
  arraySize = pick({2u, 2u, 3u, 4u, MaxPrivateSize});
  budget = isRegular ? 0 : int(below(5));
  chooseRange();
}

void Generator::chooseRange() {
  dimensions = pick({1u, 1u, 1u, 2u, 2u, 3u});
  do {
    for (u32 axis = 3 - dimensions; axis < 3; ++axis) {
      groupCounts[axis] = isNdRange ? 1 + below(3) : 1;
      localRange[axis] = axis < 2     ? 1 + below(4)
                         : !isNdRange ? 1 + below(600)
                         : oneIn(2)   ? pick({8u, 16u, 32u, 64u, 64u, 96u})
                                      : 1 + below(oneIn(8) ? 300 : 70);
    }
    groupSize = localRange[0] * localRange[1] * localRange[2];
    items = groupSize * groupCounts[0] * groupCounts[1] * groupCounts[2];
  } while (items > MaxItems || (isNdRange && groupSize > 320));
  n = below(4 * items);
}

/// Gives a value to all memory that has none, in the sharing that the kernel begins with.
Statement Generator::prologue() {
  const Expression id = {"u32(id)", [](WorkItem &item) { return item.id; }};
  std::vector<Statement> parts;
  if (std::ranges::count(groupArrays, Local))
    parts.push_back(assign(cell(Local, positionIn(Local)), binary(id, "*", constant(77))));
  if (hasSubGroups) {
    parts.push_back(assign(cell(OfSubGroup, positionIn(OfSubGroup)), id));
    parts.push_back(forEachItem("m.positions[id] = {subGroup, lane};", [](WorkItem &) {}));
  }
  if (usesLocalTickets) {
    parts.push_back(
        forEachItem("if (lid == 0)\nlocalTickets[0] = localTickets[1] = localTickets[2] = 0;",
                    [](WorkItem &) {}));
    parts.push_back(barrier(Scope::Group));
  }
  return sequence(std::move(parts));
}

/// Writes a digest of what the work-item has that is not in global memory.
Statement Generator::epilogue(const Context &context) {
  Expression digest = read(variable(0));
  const auto add = [&](const Expression &part) {
    digest = binary(binary(digest, "*", constant(31)), "+", part);
  };
  for (const u32 number : {1, 2, 4, 5})
    add(read(variable(number)));
  if (hasSubGroups) {
    add(read(variable(3)));
    add(read(ownCell(OfSubGroup)));
  }
  if (hasArray) {
    const Expression at = index(context, Scope::Item, arraySize);
    add({"array[" + at.text + "]", [=](WorkItem &item) { return item.array[at.value(item)]; }});
  }
  const bool hasLocal = std::ranges::count(groupArrays, Local);
  const bool mustWait = hasLocal && sharings[Local].kind > Sharing::ReadOnly;
  if (hasLocal)
    add(read(ownCell(Local)));
  const Place out = {"m.out[id]", [](WorkItem &item) { return item.arguments->out + item.id; }};
  return sequence({mustWait ? barrier(Scope::Group) : sequence({}), assign(out, digest)});
}

/// Only those that the body needs, since each costs compile time.
std::string Generator::declarationsFor(const std::string &body) const {
  const std::string position = isNdRange ? "item.get_local_id(" : "item.get_id(";
  const std::string size = std::to_string(groupSize);
  std::string elements = "u32(id)";
  for (u32 i = 1; i < arraySize; ++i)
    elements += ", " + std::to_string(i);
  const std::pair<std::string, std::string> declarations[] = {
      {"id", isNdRange ? "const Index id = item.get_global_linear_id();"
                       : "const Index id = item.get_linear_id();"},
      {"lid", "const Index lid = item.get_local_linear_id();"},
      {"x", "const Index x = " + position + std::to_string(dimensions - 1) + ");"},
      {"y", "const Index y = " + position + "0);"},
      {"group", "const u32 group = item.get_group_linear_id();"},
      {"subGroup", "const u32 subGroup = item.get_sub_group().get_group_linear_id();"},
      {"lane", "const u32 lane = item.get_sub_group().get_local_linear_id();"},
      {"lanes", "const u32 lanes = item.get_sub_group().get_local_linear_range();"},
      {"local", "u32 *const local = &cells[0];"},
      {"localTickets", "u32 *const localTickets = &cells[" + size + "];"},
      {"ofLanes", "u32 *const ofLanes = &cells[" + size +
                      " + 3 + subGroup * item.get_sub_group().get_max_local_range()[0]];"},
      {"shared", "u32 *const shared = m.shared + group * " + size + ";"},
      {"array", "u32 array[] = {" + elements + "};"},
      {"v0", "u32 v0 = m.in[id], v1 = id, v2 = 2, s0 = 3, u0 = m.in[0], u1 = m.n;"}};
  std::string text;
  for (const auto &[name, declaration] : std::views::reverse(declarations))
    if (mentions(text + body, name))
      text.insert(0, declaration + "\n");
  return text;
}

std::string Generator::submission(const std::string &body) {
  const std::string suffix = "<" + std::to_string(dimensions) + ">";
  std::string global, local;
  for (u32 axis = 3 - dimensions; axis < 3; ++axis) {
    global += std::to_string(groupCounts[axis] * localRange[axis]) + (axis < 2 ? ", " : "");
    local += std::to_string(localRange[axis]) + (axis < 2 ? ", " : "");
  }
  std::string range = "sycl::range" + suffix + "(" + global + ")";
  if (isNdRange)
    range = "sycl::nd_range" + suffix + "(" + range + ", sycl::range" + suffix + "(" + local + "))";

  std::string text =
      "static void submit" + std::to_string(seed) + "(sycl::handler &handler, Arguments m) {\n";
  text += std::string("using Index = ") + pick({"size_t", "size_t", "int", "u32"}) + ";\n";
  if (mentions(body, "cells"))
    text += "const sycl::local_accessor<u32> cells(" +
            std::to_string(2 * groupSize + 3 + MaxSubGroupSize) + ", handler);\n";
  text += "handler.parallel_for(" + range + ", [=](sycl::" + (isNdRange ? "nd_item" : "item") +
          suffix + " item) ";
  if (hasSubGroups && oneIn(2))
    text += std::string("SUB_GROUP_SIZE(") + pick({"8", "16", "32"}) + ") ";
  return text + "{\n" + body + "});\n}\n";
}

std::vector<WorkItem> Generator::workItemsOf(u32 group, const Memory &memory) const {
  const auto split = [](u32 linear, const std::array<u32, 3> &range) {
    return std::array{linear / range[2] / range[1], linear / range[2] % range[1],
                      linear % range[2]};
  };
  std::vector<WorkItem> members(groupSize);
  std::map<u32, std::vector<u32>> lanes;
  for (u32 localId = 0; localId < groupSize; ++localId) {
    const auto inGroup = split(localId, localRange), ofGroup = split(group, groupCounts);
    WorkItem &item = members[localId];
    for (u32 axis = 0; axis < 3; ++axis)
      item.id = (item.id * groupCounts[axis] + ofGroup[axis]) * localRange[axis] + inGroup[axis];
    item.localId = localId;
    item.group = group;
    item.x = inGroup[2];
    item.y = inGroup[3 - dimensions];
    item.subGroup = hasSubGroups ? memory.positions[item.id].subGroup : localId;
    item.lane = hasSubGroups ? memory.positions[item.id].lane : 0;
    lanes[item.subGroup].push_back(item.lane);
    std::ranges::copy(std::array{memory.in[item.id], item.id, 2u, 3u, memory.in[0], n},
                      item.variables);
    for (u32 i = 0; i < arraySize; ++i)
      item.array[i] = i == 0 ? item.id : i;
  }
  for (const auto &[subGroup, taken] : lanes)
    if (subGroup >= lanes.size() || taken.size() > MaxSubGroupSize ||
        !std::ranges::is_permutation(taken, std::views::iota(0u, u32(taken.size()))))
      throw std::runtime_error("the sub-groups or their work-items are not numbered from 0 on");
  for (WorkItem &item : members)
    item.subGroupSize = lanes[item.subGroup].size();
  return members;
}

Kernel Generator::generate() {
  const Context top;
  const Statement work = statements(top, (isRegular ? 1 : 3) + below(3)), end = epilogue(top);
  const Statement body = sequence({prologue(), work, end});
  const std::string source = submission(declarationsFor(body.text) + body.text);
  return {source, n, [run = body.run, self = *this](Memory &memory) {
            const Arguments arguments = argumentsFor(&memory, self.seed, self.n);
            for (u32 group = 0; group < self.items / self.groupSize; ++group) {
              std::vector<WorkItem> members = self.workItemsOf(group, memory);
              std::vector<u32> local(self.groupSize + 3), lanes(self.groupSize * MaxSubGroupSize);
              WorkItems all;
              for (WorkItem &item : members) {
                item.arguments = &arguments;
                item.local = local.data();
                item.shared = memory.shared + group * self.groupSize;
                item.lanes = &lanes[item.subGroup * MaxSubGroupSize];
                all.push_back(&item);
              }
              run(all);
            }
          }};
}

Kernel generateKernel(uint64_t seed) { return Generator(seed).generate(); }

} // namespace dpcxx::generated
