// The values and memory locations of generated kernels.
#include "tests/generated/generator.hpp"

#include <algorithm>
#include <map>

namespace dpcxx::generated {

using Operation = u32 (*)(u32, u32);

static Operation operationNamed(const std::string &name) {
#define OPERATOR(symbol)                                                                           \
  {                                                                                                \
    #symbol, [](u32 x, u32 y) -> u32 { return x symbol y; }                                        \
  }
  static const std::map<std::string, Operation> operations = {
      OPERATOR(+),
      OPERATOR(-),
      OPERATOR(*),
      OPERATOR(%),
      OPERATOR(&),
      OPERATOR(|),
      OPERATOR(^),
      OPERATOR(>>),
      OPERATOR(<),
      OPERATOR(<=),
      OPERATOR(>),
      OPERATOR(>=),
      OPERATOR(==),
      OPERATOR(!=),
      OPERATOR(&&),
      OPERATOR(||),
      {"min", [](u32 x, u32 y) { return std::min(x, y); }},
      {"max", [](u32 x, u32 y) { return std::max(x, y); }}};
#undef OPERATOR
  return operations.at(name);
}

u32 apply(u32 x, const std::string &operation, u32 y) { return operationNamed(operation)(x, y); }

Expression constant(u32 value) {
  return {std::to_string(value) + "u", [=](WorkItem &) { return value; }};
}

Expression read(const Place &place) {
  return {place.text, [address = place.address](WorkItem &item) { return *address(item); }};
}

Expression binary(const Expression &x, const std::string &operation, const Expression &y) {
  return {"(" + x.text + " " + operation + " " + y.text + ")",
          [x = x.value, y = y.value, function = operationNamed(operation)](WorkItem &item) {
            return function(x(item), y(item));
          }};
}

Place variable(u32 number) {
  static constexpr const char *Names[] = {"v0", "v1", "v2", "s0", "u0", "u1"};
  return {Names[number], [=](WorkItem &item) { return &item.variables[number]; }};
}

static Expression field(const std::string &text, u32 WorkItem::*member) {
  return {text, [=](WorkItem &item) { return item.*member; }};
}

static Expression argument(const std::string &name, u32 Arguments::*member) {
  return {"m." + name, [=](WorkItem &item) { return item.arguments->*member; }};
}

static Expression counter(u32 depth) {
  return {"i" + std::to_string(depth), [=](WorkItem &item) { return item.counters[depth]; }};
}

/// A constant that does not make the arithmetic of an `int` index unsigned.
static Expression signedConstant(u32 value) {
  return {std::to_string(value), constant(value).value};
}

static Expression asUnsigned(const Expression &x) { return {"u32(" + x.text + ")", x.value}; }

static Expression input(const Expression &index) {
  return {"m.in[" + index.text + "]",
          [index = index.value](WorkItem &item) { return item.arguments->in[index(item)]; }};
}

static Place element(const std::string &name, u32 *Arguments::*array, const Expression &index) {
  return {"m." + name + "[" + index.text + "]", [=, index = index.value](WorkItem &item) {
            return item.arguments->*array + index(item);
          }};
}

static const Expression Id = field("id", &WorkItem::id);

Place Generator::variableOf(Scope scope) {
  return variable(scope == Scope::Item ? below(3) : scope == Scope::SubGroup ? 3 : 4 + below(2));
}

Expression Generator::identity(Scope scope) {
  if (scope == Scope::SubGroup && hasSubGroups)
    return pick({field("subGroup", &WorkItem::subGroup), sizeOf(OfSubGroup)});
  if (scope != Scope::Item)
    return isNdRange && oneIn(2)
               ? field("group", &WorkItem::group)
               : pick({argument("n", &Arguments::n), argument("one", &Arguments::one)});
  if (hasSubGroups && oneIn(3))
    return positionIn(OfSubGroup);
  return asUnsigned(pick({Id, isNdRange ? positionIn(Local) : Id, field("x", &WorkItem::x),
                          field("y", &WorkItem::y)}));
}

Expression Generator::index(const Context &context, Scope scope, u32 limit) {
  switch (below(isRegular ? 3 : 5)) {
  case 0:
  case 1:
    return signedConstant(below(limit));
  case 2:
    return limit > 1 && oneIn(2) ? argument("one", &Arguments::one)
                                 : argument("zero", &Arguments::zero);
  default:
    const Scope narrowed = oneIn(2) ? Scope::Group : scope;
    const Expression from = oneIn(4) ? leaf(context, narrowed)
                                     : (oneIn(2) ? identity(narrowed) : read(variableOf(narrowed)));
    return binary(from, "%", constant(limit));
  }
}

Expression Generator::positionIn(SharedArray array) const {
  return array == OfSubGroup ? field("lane", &WorkItem::lane) : field("lid", &WorkItem::localId);
}

Expression Generator::sizeOf(SharedArray array) const {
  return array == OfSubGroup ? field("lanes", &WorkItem::subGroupSize) : constant(groupSize);
}

Place Generator::cell(SharedArray array, const Expression &position) const {
  static constexpr std::pair<const char *, u32 * WorkItem::*> Arrays[] = {
      {"local", &WorkItem::local}, {"shared", &WorkItem::shared}, {"ofLanes", &WorkItem::lanes}};
  return {Arrays[array].first + ("[" + position.text + "]"),
          [first = Arrays[array].second, position = position.value](WorkItem &item) {
            return item.*first + position(item);
          }};
}

Place Generator::anyCell(const Context &context, SharedArray array, Scope scope) {
  const Expression position = scope == Scope::Item && oneIn(2)
                                  ? binary(positionIn(array), "+", constant(1 + below(5)))
                                  : index(context, scope, groupSize);
  return cell(array, binary(position, "%", sizeOf(array)));
}

Place Generator::ownCell(SharedArray array) const {
  Expression position = positionIn(array);
  if (const u32 rotation = sharings[array].detail)
    position = binary(binary(position, "+", constant(rotation)), "%", sizeOf(array));
  if (sharings[array].kind == Sharing::Mirrored)
    position = binary(binary(sizeOf(array), "-", constant(1)), "-", position);
  return cell(array, position);
}

Place Generator::ownElement(const Context &context) {
  if (hasArray && oneIn(2)) {
    const Expression at = index(context, Scope::Item, arraySize);
    return {"array[" + at.text + "]",
            [at = at.value](WorkItem &item) { return &item.array[at(item)]; }};
  }
  if (hasRecords) {
    const bool isFirst = !oneIn(3);
    const Expression at = index(context, Scope::Item, 3);
    return {(isFirst ? "m.p[id].v[" : "m.q[id].v[") + at.text + "]",
            [=, at = at.value](WorkItem &item) {
              return &(isFirst ? item.arguments->p : item.arguments->q)[item.id].v[at(item)];
            }};
  }
  const bool isShifted = !isPlanar && stride > 1 && oneIn(5);
  const Expression part = index(context, Scope::Item, stride - isShifted);
  const Expression at = isPlanar ? binary(binary(part, "*", signedConstant(items)), "+", Id)
                                 : binary(binary(Id, "*", signedConstant(stride)), "+", part);
  if (isShifted)
    return element("next", &Arguments::next, at);
  return oneIn(3) ? element("b", &Arguments::b, at) : element("a", &Arguments::a, at);
}

Place Generator::place(const Context &context) {
  if (oneIn(16)) {
    const Expression test = condition(context, Scope::Item);
    const Place first = place(context), second = place(context);
    return {"(*(" + test.text + " ? &" + first.text + " : &" + second.text + "))",
            [=](WorkItem &item) { return (test.value(item) ? first : second).address(item); }};
  }
  if (context.gridLoop >= 0 && oneIn(2))
    return element("grid", &Arguments::grid, counter(context.gridLoop));
  if (hasSubGroups && sharings[OfSubGroup].kind != Sharing::ReadOnly && oneIn(5))
    return ownCell(OfSubGroup);
  for (const SharedArray array : groupArrays) {
    if (sharings[array].kind <= Sharing::Mirrored && oneIn(3))
      return ownCell(array);
    if (sharings[array].kind == Sharing::Leader && context.isLeader && !oneIn(4))
      return anyCell(context, array, Scope::Group);
  }
  return oneIn(3) ? variableOf(Scope::Item) : ownElement(context);
}

Expression Generator::leaf(const Context &context, Scope scope) {
  if (scope != Scope::Group && oneIn(5))
    return leaf(context, scope == Scope::Item && hasSubGroups ? Scope::SubGroup : Scope::Group);
  for (const SharedArray array : groupArrays)
    if (sharings[array].kind == Sharing::ReadOnly && oneIn(3))
      return read(anyCell(context, array, scope));
  if (scope != Scope::Group && sharings[OfSubGroup].kind == Sharing::ReadOnly && oneIn(3))
    return read(anyCell(context, OfSubGroup, scope));
  if (scope == Scope::Item && context.gridLoop >= 0 && oneIn(3))
    return input(counter(context.gridLoop));
  if (!context.counters.empty() && oneIn(3)) {
    const auto [depth, uniformity] = context.counters[below(context.counters.size())];
    if (scope == Scope::Item && oneIn(2))
      return input(binary(binary(counter(depth), "*", constant(37)), "+", Id));
    if (uniformity <= scope)
      return counter(depth);
  }
  switch (below(8)) {
  case 0:
    return constant(oneIn(2) ? below(9) : u32(random()));
  case 1:
    return identity(scope);
  case 2:
    return input(scope == Scope::Item && oneIn(2) ? Id : index(context, scope, 64));
  case 3:
  case 4:
    return read(variableOf(scope));
  default:
    return read(scope == Scope::Item ? place(context) : variableOf(scope));
  }
}

Expression Generator::expression(const Context &context, Scope scope, u32 depth) {
  if (depth == 0 || oneIn(3))
    return leaf(context, scope);
  const Expression x = expression(context, scope, depth - 1);
  if (oneIn(8))
    return binary(x, ">>", constant(1 + below(9)));
  const Expression y = leaf(context, scope);
  if (!oneIn(10))
    return binary(x, pick({"+", "+", "-", "*", "^", "^"}), y);
  const Expression test = condition(context, scope);
  return {"(" + test.text + " ? " + x.text + " : " + y.text + ")",
          [=](WorkItem &item) { return (test.value(item) ? x : y).value(item); }};
}

/// The tests that compilers know by sight.
Expression Generator::boundsTest(const Context &context) {
  const Expression x = field("x", &WorkItem::x);
  const std::string comparison = pick({"<", "<", "<", "<=", ">=", ">", "=="});
  if (oneIn(2))
    return binary(Id, comparison, binary(argument("n", &Arguments::n), "%", constant(items + 9)));
  const Expression position = isNdRange && oneIn(3) ? positionIn(Local) : x;
  const Expression bound = index(context, Scope::Group, localRange[2] + 3);
  if (!oneIn(3))
    return binary(position, comparison, bound);
  // A bound that may be negative.
  return {"(int(" + position.text + ") " + comparison + " int(" + bound.text + ") - 3)",
          binary(binary(position, "+", constant(3)), comparison, bound).value};
}

Expression Generator::condition(const Context &context, Scope scope) {
  if (oneIn(8)) {
    const Expression first = condition(context, scope), second = condition(context, scope);
    return binary(first, pick({"&&", "||"}), second);
  }
  if (scope == Scope::Item && oneIn(2))
    return boundsTest(context);
  const Expression x = oneIn(4) ? identity(scope) : leaf(context, scope);
  if (oneIn(4))
    return binary(x, "<", leaf(context, scope));
  const Expression rest = binary(x, "%", constant(2 + below(3)));
  return binary(rest, pick({"==", "!=", "!="}), constant(0));
}

} // namespace dpcxx::generated
