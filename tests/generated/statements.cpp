// The assignments and the control flow of generated kernels.
#include "tests/generated/generator.hpp"

#include <algorithm>

namespace dpcxx::generated {

static WorkItems those(WorkItems items, const std::function<bool(WorkItem &)> &holds) {
  std::erase_if(items, [&](WorkItem *item) { return !holds(*item); });
  return items;
}

static bool goesOn(WorkItem &item) { return item.jump == Jump::None; }

Statement sequence(std::vector<Statement> parts) {
  std::string text;
  for (const Statement &part : parts)
    text += part.text;
  return {text, [parts = std::move(parts)](const WorkItems &items) {
            for (const Statement &part : parts)
              if (const WorkItems running = those(items, goesOn); !running.empty())
                part.run(running);
          }};
}

Statement forEachItem(std::string text, std::function<void(WorkItem &)> action) {
  return {std::move(text) + "\n", [action = std::move(action)](const WorkItems &items) {
            for (WorkItem *item : items)
              action(*item);
          }};
}

Statement assign(const Place &to, const Expression &from) {
  return forEachItem(to.text + " = " + from.text + ";",
                     [=](WorkItem &item) { *to.address(item) = from.value(item); });
}

static Statement combine(const Place &to, const std::string &operation, const Expression &from) {
  return {to.text + " " + operation + "= " + from.text + ";\n",
          assign(to, binary(read(to), operation, from)).run};
}

Statement branch(const Expression &condition, const Statement &then, const Statement &otherwise) {
  return {
      "if (" + condition.text + ") {\n" + then.text +
          (otherwise.text.empty() ? "" : "} else {\n" + otherwise.text) + "}\n",
      [test = condition.value, then = then.run, otherwise = otherwise.run](const WorkItems &items) {
        WorkItems sides[2];
        for (WorkItem *item : items)
          sides[test(*item) != 0].push_back(item);
        then(sides[1]);
        otherwise(sides[0]);
      }};
}

Statement Generator::statements(const Context &context, u32 count) {
  std::vector<Statement> parts;
  parts.reserve(count);
  while (parts.size() < count)
    parts.push_back(statement(context));
  return sequence(std::move(parts));
}

Statement Generator::block(Context context, Scope scope) {
  context.control = std::max(context.control, scope);
  ++context.depth;
  const Sharings before = sharings;
  return sequence({statements(context, 1 + below(3)), restore(before)});
}

Scope Generator::scopeWithin(const Context &context) {
  if (context.control == Scope::Item)
    return oneIn(3) ? Scope::Group : Scope::Item;
  return hasSubGroups && oneIn(3) ? Scope::SubGroup : oneIn(3) ? Scope::Item : Scope::Group;
}

Statement Generator::assignment(const Context &context) {
  if (context.control != Scope::Item && oneIn(4)) {
    const Scope scope = hasSubGroups && oneIn(3) ? Scope::SubGroup : context.control;
    const Place to = variableOf(scope);
    return combine(to, "+", expression(context, scope));
  }
  const Place to = place(context);
  const Expression from = expression(context, Scope::Item);
  if (oneIn(12)) {
    const u32 byte = below(4);
    return forEachItem("reinterpret_cast<unsigned char *>(&" + to.text + ")[" +
                           std::to_string(byte) + "] = " + from.text + ";",
                       [=](WorkItem &item) {
                         reinterpret_cast<unsigned char *>(to.address(item))[byte] =
                             from.value(item);
                       });
  }
  return oneIn(3) ? assign(to, from) : combine(to, pick({"+", "^", "-"}), from);
}

Statement Generator::aliasingAccesses(const Context &context) {
  std::vector<Statement> accesses;
  for (u32 count = 3 + below(2); count != 0; --count) {
    const Place element = ownElement(context), value = variableOf(Scope::Item);
    accesses.push_back(oneIn(2) ? assign(element, binary(read(value), "+", constant(count)))
                                : combine(value, "+", read(element)));
  }
  return sequence(std::move(accesses));
}

Statement Generator::conditional(const Context &context) {
  const bool leaderHasAccess = std::ranges::any_of(
      groupArrays, [&](SharedArray array) { return sharings[array].kind == Sharing::Leader; });
  if (leaderHasAccess && !context.isLeader) {
    Context inner = context;
    inner.isLeader = true;
    return branch(binary(positionIn(Local), "==", constant(0)), block(inner, Scope::Item),
                  sequence({}));
  }
  const Scope scope = scopeWithin(context);
  const Expression test = condition(context, scope);
  const Statement then = block(context, scope);
  return branch(test, then, oneIn(3) ? block(context, scope) : sequence({}));
}

Statement Generator::selection(const Context &context) {
  const Scope scope = scopeWithin(context);
  const Expression selector = binary(leaf(context, scope), "%", constant(4));
  Context inner = context;
  inner.mayLeaveLoop = false;
  const Statement first = block(inner, scope), second = block(inner, scope);
  return {"switch (" + selector.text + ") {\ncase 0:\ncase 3: {\n" + first.text +
              "} [[fallthrough]];\ncase 1: {\n" + second.text + "}\n}\n",
          [=](const WorkItems &items) {
            const WorkItems entering =
                those(items, [&](WorkItem &item) { return selector.value(item) != 2; });
            first.run(those(entering, [&](WorkItem &item) { return selector.value(item) != 1; }));
            second.run(entering);
          }};
}

Statement Generator::loop(const Context &context) {
  const u32 depth = context.depth;
  const std::string i = "i" + std::to_string(depth), end = "end" + std::to_string(depth);
  const bool isGridStride = context.gridLoop < 0 && oneIn(4);
  const Scope scope = isGridStride ? Scope::Item : scopeWithin(context);
  Context inner = context;
  inner.mayLeaveLoop = true;
  inner.loopScope = std::max(context.control, scope);
  inner.loopSharings = sharings;

  Expression first = constant(0), bound = constant(0);
  u32 step = 1;
  if (isGridStride) {
    first = {"id", [](WorkItem &item) { return item.id; }};
    bound = {"m.n", constant(n).value};
    step = items;
    inner.gridLoop = int(depth);
  } else {
    if (oneIn(3))
      first = index(context, scope, 3);
    bound = oneIn(4) ? constant(2 + below(4)) : binary(leaf(context, scope), "%", constant(6));
    inner.counters.emplace_back(depth, inner.loopScope);
  }
  const Statement body = block(inner, scope);
  return {"for (" + std::string(isGridStride ? "Index " : "u32 ") + i + " = " + first.text + ", " +
              end + " = " + bound.text + "; " + i + " < " + end + "; " + i +
              " += " + std::to_string(step) + ") {\n" + body.text + "}\n",
          [=, body = body.run](WorkItems inside) {
            for (WorkItem *item : inside) {
              item->counters[depth] = first.value(*item);
              item->ends[depth] = bound.value(*item);
            }
            const auto stays = [&](WorkItem &item) {
              return item.counters[depth] < item.ends[depth];
            };
            const auto advances = [&](WorkItem &item) {
              const Jump jump = item.jump;
              item.jump = jump == Jump::Return ? jump : Jump::None;
              item.counters[depth] += step;
              return jump <= Jump::Continue;
            };
            while (!(inside = those(inside, stays)).empty()) {
              body(inside);
              inside = those(inside, advances);
            }
          }};
}

Statement Generator::jump(const Context &context) {
  const auto jumpIf = [&](Scope scope, const Statement &before, const char *text, Jump kind) {
    const Statement leave = forEachItem(text, [=](WorkItem &item) { item.jump = kind; });
    return branch(condition(context, scope), sequence({before, leave}), sequence({}));
  };
  if (context.mayLeaveLoop && context.control == context.loopScope && !oneIn(4)) {
    const Sharings here = sharings;
    const Statement before = restore(context.loopSharings);
    sharings = here;
    return oneIn(2) ? jumpIf(context.control, before, "break;", Jump::Break)
                    : jumpIf(context.control, before, "continue;", Jump::Continue);
  }
  if (!context.mayReturn || (isNdRange && context.control != Scope::Group))
    return assignment(context);
  const Scope scope = isNdRange ? Scope::Group : Scope::Item;
  return jumpIf(scope, epilogue(context), "return;", Jump::Return);
}

Statement Generator::call(const Context &context) {
  if (context.depth < MaxDepth && oneIn(2)) {
    Context inner = context;
    inner.mayReturn = inner.mayLeaveLoop = false;
    const Statement body = block(inner, context.control);
    return {"[&]() __attribute__((noinline)) {\n" + body.text + "}();\n", body.run};
  }
  const Place result = variableOf(Scope::Item), to = place(context), from = place(context);
  const Expression value = leaf(context, Scope::Item);
  return forEachItem(result.text + " = update(&" + to.text + ", &" + from.text + ", " + value.text +
                         ");",
                     [=](WorkItem &item) {
                       const u32 *source = from.address(item);
                       *to.address(item) += value.value(item);
                       *result.address(item) = *source;
                     });
}

Statement Generator::statement(const Context &context) {
  if (context.depth < MaxDepth && budget > 0 && oneIn(2)) {
    --budget;
    if ((hasLocks || hasAtomics) && oneIn(3))
      return ticket(context);
    if (hasCalls && oneIn(3))
      return call(context);
    return oneIn(10) ? selection(context) : oneIn(2) ? conditional(context) : loop(context);
  }
  if (isNdRange && context.control == Scope::Group && oneIn(3))
    return !groupArrays.empty() && oneIn(16) ? treeReduction()
                                             : synchronization(context, Scope::Group);
  if (hasSubGroups && context.control != Scope::Item && oneIn(3))
    return synchronization(context, Scope::SubGroup);
  if (isRegular && !oneIn(4))
    return aliasingAccesses(context);
  if (hasAtomics && oneIn(3))
    return atomicUpdate(context);
  return oneIn(8) ? jump(context) : oneIn(5) ? aliasingAccesses(context) : assignment(context);
}

} // namespace dpcxx::generated
