// The barriers, collectives, atomics and locks of generated kernels.
#include "tests/generated/generator.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <map>
#include <utility>

namespace dpcxx::generated {
namespace {

struct Combiner {
  const char *operation, *functor, *method;
  u32 identity;
};

constexpr Combiner Combiners[] = {
    {"+", "plus", "fetch_add", 0},      {"^", "bit_xor", "fetch_xor", 0},
    {"max", "maximum", "fetch_max", 0}, {"min", "minimum", "fetch_min", ~0u},
    {"|", "bit_or", "fetch_or", 0},     {"&", "bit_and", "fetch_and", ~0u}};

std::string nameOf(Scope scope) {
  return scope == Scope::Group ? "item.get_group()" : "item.get_sub_group()";
}

/// Takes a member of a group, its position, and the values that all members passed.
using GroupResult = std::function<u32(WorkItem &, u32 position, const std::vector<u32> &)>;

Statement overGroup(Scope scope, const Place &to, const std::string &call,
                    const Expression &operand, const GroupResult &result) {
  return {to.text + " = " + call + ";\n", [=](const WorkItems &items) {
            const auto positionOf = scope == Scope::Group ? &WorkItem::localId : &WorkItem::lane;
            std::map<u32, WorkItems> groups;
            for (WorkItem *item : items)
              groups[scope == Scope::Group ? 0 : item->subGroup].push_back(item);
            for (const auto &[number, members] : groups) {
              std::vector<u32> values(members.size());
              for (WorkItem *item : members)
                values.at(item->*positionOf) = operand.value(*item);
              for (WorkItem *item : members)
                *to.address(*item) = result(*item, item->*positionOf, values);
            }
          }};
}

u32 fold(const Combiner &combiner, const u32 *values, size_t count) {
  const std::string operation = combiner.operation;
  u32 total = combiner.identity;
  for (size_t i = 0; i < count; ++i)
    total = apply(total, operation, values[i]);
  return total;
}

} // namespace

Statement Generator::barrier(Scope scope) const {
  return {"sycl::group_barrier(" + nameOf(scope) + ");\n", [](const WorkItems &) {}};
}

Statement Generator::restore(const Sharings &wanted) {
  const bool groupDiffers = sharings[Local] != wanted[Local] || sharings[Global] != wanted[Global];
  const bool differs = std::exchange(sharings, wanted) != wanted;
  return differs ? barrier(groupDiffers ? Scope::Group : Scope::SubGroup) : sequence({});
}

/// Every group function orders memory within its group, as a barrier does.
Statement Generator::synchronization(const Context &context, Scope scope) {
  const bool isBarrier = scope == Scope::Group ? !oneIn(4) : oneIn(3);
  const Statement result = isBarrier                               ? barrier(scope)
                           : scope == Scope::SubGroup && !oneIn(3) ? shuffle(context)
                                                                   : collective(context, scope);
  if (!isBarrier && !oneIn(3))
    return result;
  for (const SharedArray array : scope == Scope::Group ? groupArrays : std::vector{OfSubGroup}) {
    Sharing &sharing = sharings[array];
    if (sharing.kind != Sharing::ReadOnly && !oneIn(3))
      sharing = {Sharing::ReadOnly};
    else if (scope == Scope::Group && hasAtomics && oneIn(2))
      sharing = {Sharing::Atomic, below(std::size(Combiners))};
    else if (scope == Scope::Group && oneIn(4))
      sharing = {Sharing::Leader};
    else
      sharing = {pick({Sharing::Owned, Sharing::Mirrored}), pick({0u, 0u, 1u, 7u})};
  }
  return result;
}

Statement Generator::collective(const Context &context, Scope scope) {
  const std::string group = nameOf(scope);
  const Combiner combiner = Combiners[oneIn(2) ? 0 : below(std::size(Combiners))];
  const std::string functor = std::string("sycl::") + combiner.functor + "<u32>()";
  const Place uniform = variableOf(std::max(scope, context.control));
  const Place varying = variableOf(Scope::Item), either = oneIn(2) ? uniform : varying;
  const Expression x = expression(context, Scope::Item, 1);
  const auto callOf = [&](const std::string &name, const std::string &arguments) {
    return "sycl::" + name + "(" + group + ", " + arguments + ")";
  };
  switch (below(9)) {
  case 0:
  case 1:
    return overGroup(scope, either, callOf("reduce_over_group", x.text + ", " + functor), x,
                     [=](WorkItem &, u32, const std::vector<u32> &values) {
                       return fold(combiner, values.data(), values.size());
                     });
  case 2:
  case 3: {
    const bool isInclusive = oneIn(2);
    const std::string name = isInclusive ? "inclusive_scan" : "exclusive_scan";
    return overGroup(scope, varying, callOf(name + "_over_group", x.text + ", " + functor), x,
                     [=](WorkItem &, u32 position, const std::vector<u32> &values) {
                       return fold(combiner, values.data(), position + isInclusive);
                     });
  }
  case 4: {
    const bool needsAll = oneIn(2);
    const Expression test = condition(context, Scope::Item);
    return overGroup(scope, either, callOf(needsAll ? "all_of_group" : "any_of_group", test.text),
                     test, [=](WorkItem &, u32, const std::vector<u32> &values) {
                       const size_t against = std::ranges::count(values, 0);
                       return needsAll ? against == 0 : against != values.size();
                     });
  }
  case 5: {
    const u32 count = 1 + below(2 * groupSize);
    const std::string range = "m.in, m.in + " + std::to_string(count) + ", ";
    return overGroup(scope, either, callOf("joint_reduce", range + functor), x,
                     [=](WorkItem &item, u32, const std::vector<u32> &) {
                       return fold(combiner, item.arguments->in, count);
                     });
  }
  default:
    const Expression source = binary(index(context, scope, groupSize), "%",
                                     sizeOf(scope == Scope::Group ? Local : OfSubGroup));
    return overGroup(scope, either, callOf("group_broadcast", x.text + ", " + source.text), x,
                     [=](WorkItem &item, u32, const std::vector<u32> &values) {
                       return values.at(source.value(item));
                     });
  }
}

Statement Generator::shuffle(const Context &context) {
  const Place to = variableOf(Scope::Item);
  const Expression x = expression(context, Scope::Item, 1), size = sizeOf(OfSubGroup);
  const auto [name, operation] =
      pick<std::pair<std::string, std::string>>({{"select_from_group", ""},
                                                 {"shift_group_left", "+"},
                                                 {"shift_group_right", "-"},
                                                 {"permute_group_by_xor", "^"}});
  const Expression operand = operation.empty() ? binary(leaf(context, Scope::Item), "%", size)
                                               : index(context, Scope::SubGroup, 6);
  const Expression source =
      operation.empty() ? operand : binary(positionIn(OfSubGroup), operation, operand);
  // The value from a source outside the sub-group is unspecified.
  return {"if (const u32 from = " + source.text + ", got = sycl::" + name +
              "(item.get_sub_group(), " + x.text + ", " + operand.text + "); from < lanes)\n" +
              to.text + " = got;\n",
          overGroup(Scope::SubGroup, to, "", x,
                    [=](WorkItem &item, u32, const std::vector<u32> &values) {
                      const u32 from = source.value(item);
                      return from < values.size() ? values[from] : *to.address(item);
                    })
              .run};
}

Statement Generator::treeReduction() {
  const SharedArray array = groupArrays[below(groupArrays.size())];
  const Place first = cell(array, constant(0));
  const std::string name = first.text.substr(0, first.text.find('['));
  const std::string size = std::to_string(groupSize), wait = barrier(Scope::Group).text;
  sharings[array] = {Sharing::ReadOnly};
  return {wait + "for (u32 half = " + std::to_string(std::bit_ceil(groupSize) / 2) +
              "; half != 0; half /= 2) {\nif (lid < half && lid + half < " + size + ")\n" + name +
              "[lid] += " + name + "[lid + half];\n" + wait + "}\n",
          [=, size = groupSize](const WorkItems &items) {
            assert(items.size() == size);
            u32 *cells = first.address(*items.front());
            for (u32 half = std::bit_ceil(size) / 2; half != 0; half /= 2)
              for (u32 i = 0; i < half && i + half < size; ++i)
                cells[i] += cells[i + half];
          }};
}

Statement Generator::atomicUpdate(const Context &context) {
  u32 kind = below(std::size(Combiners));
  const Expression slot = binary(constant(2 * kind), "+", index(context, Scope::Item, 2));
  Place to = {"m.counters[" + slot.text + "]",
              [=](WorkItem &item) { return item.arguments->counters + slot.value(item); }};
  std::string type = "Relaxed";
  for (const SharedArray array : groupArrays)
    if (sharings[array].kind == Sharing::Atomic && !oneIn(4)) {
      kind = sharings[array].detail;
      to = anyCell(context, array, Scope::Item);
      type = array == Local && !oneIn(3) ? "RelaxedLocal" : "Relaxed";
    }
  const Expression x = expression(context, Scope::Item, 1);
  const std::string object = type + "(" + to.text + ")";
  return {kind == 0 && oneIn(2) ? "addByComparison(" + object + ", " + x.text + ");\n"
                                : object + "." + Combiners[kind].method + "(" + x.text + ");\n",
          assign(to, binary(read(to), Combiners[kind].operation, x)).run};
}

/// Draws a number that no other work-item gets, keeps it across a block, and then hands it in.
Statement Generator::ticket(const Context &context) {
  const u32 depth = context.depth;
  const bool isLocal = isNdRange && oneIn(2), isLocked = hasLocks && (!hasAtomics || oneIn(2));
  usesLocalTickets |= isLocal;
  const std::string name = "ticket" + std::to_string(depth);
  const std::string cells = isLocal ? "localTickets" : "m.tickets";
  std::string draw = "u32 " + name + " = 0;\n";
  if (isLocked) {
    draw += pick({"WITH_LOCK(", "WITH_SPIN_LOCK("});
    draw += pick({"lockByExchange, ", "lockByComparison, "});
    draw += (isLocal ? "LocalLock(" : "Lock(") + cells + "[0]), " + name + " = " + cells + "[1]++)";
  } else {
    draw += name + (isLocal ? " = RelaxedLocal(" : " = Relaxed(") + cells + "[2]).fetch_add(1);";
  }
  const Statement take = forEachItem("{\n" + draw, [=, size = groupSize](WorkItem &item) {
    item.tickets[depth] =
        (isLocal ? item.local + size : item.arguments->tickets)[isLocked ? 1 : 2]++;
  });
  Context inner = context;
  inner.mayReturn = inner.mayLeaveLoop = false;
  const Statement body = block(inner, context.control);
  const Statement handIn = forEachItem(
      "Relaxed(m.counters[15]).fetch_add(" + name + " * " + name + ");\n}", [=](WorkItem &item) {
        item.arguments->counters[15] += item.tickets[depth] * item.tickets[depth];
      });
  return sequence({take, body, handIn});
}

} // namespace dpcxx::generated
