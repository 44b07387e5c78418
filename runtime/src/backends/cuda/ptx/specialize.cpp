// A kernel learns about its launch by loading its parameters, which nothing can write, and by
// reading special registers. Each such read of an integer that did not vary becomes a constant, and
// a fact of the guard. So under the guard every register holds what it did. Which reads are chosen
// is a guess that affects only speed.
#include "runtime/src/backends/cuda/ptx/specialize.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/backends/cuda/ptx/addresses.hpp"
#include "runtime/src/backends/cuda/ptx/assembler.hpp"
#include "runtime/src/backends/cuda/ptx/coarsening.hpp"
#include "runtime/src/backends/cuda/ptx/comparisons.hpp"
#include "runtime/src/backends/cuda/ptx/floating_point.hpp"
#include "runtime/src/backends/cuda/ptx/integers.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <set>
#include <span>
#include <unordered_set>

namespace dpcxx::runtime::cuda::ptx {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool hasDebugInformation(const Entry &entry) { return contains(entry.before, ", debug\n"); }

/// A second module has variables of its own. That shows if one is written, which only `rand` does,
/// atomically, or if an address is kept, which needs it to be made generic.
bool mayShareVariable(const Entry &entry) {
  const auto canExpose = [](std::string_view code) {
    return contains(code, "cvta.global") || contains(code, "cvta.const") ||
           contains(code, "atom.") || contains(code, "\tred.") || contains(code, " red.") ||
           contains(code, "st.relaxed");
  };
  const std::string others = entry.before + entry.after;
  std::unordered_set<std::string_view> variables;
  for (const std::string_view space : {".global .align", ".const .align"})
    for (size_t at = others.find(space); at != std::string::npos; at = others.find(space, at + 1))
      variables.insert(
          namesIn(std::string_view(others).substr(at, others.find_first_of("[=;", at) - at))
              .back());
  bool usesVariable = false, exposes = false, calls = false;
  for (const Statement &statement : entry.body) {
    usesVariable |= std::ranges::any_of(statement.inputs(),
                                        [&](auto name) { return variables.contains(name); });
    exposes |= !statement.opcode.empty() && canExpose(statement.text);
    calls |= statement.is("call");
  }
  return (usesVariable && (exposes || contains(others, "generic("))) ||
         (calls && canExpose(others));
}

/// Those that take part in integer arithmetic or comparisons, and are no float or pointer.
std::unordered_set<std::string_view> integerRegistersOf(const Entry &entry) {
  std::unordered_set<std::string_view> integers, others;
  for (const Statement &statement : entry.body)
    if (!statement.is("st") && !statement.is("ld"))
      for (const std::string_view input : statement.inputs())
        (statement.isFloatingPoint() || statement.is("cvta") ? others : integers).insert(input);
  std::erase_if(integers, [&](std::string_view name) { return others.contains(name); });
  return integers;
}

class Specializer {
public:
  Specializer(Entry &entry, const Profile &profile)
      : entry(entry), profile(profile), integers(integerRegistersOf(entry)) {
    const auto add = [&](const char *suffix, size_t offset, size_t size) {
      names.push_back(std::string(entry.name) + suffix);
      parameters[names.back()] = {offset, size};
    };
    names.reserve(3);
    add("_param_0", sizeof(Shape), profile.bytes.size() - sizeof(Shape));
    add("_param_1", offsetof(Shape, info), sizeof(Shape::info));
    add("_param_2", offsetof(Shape, part), sizeof(Shape::part));
    for (const Statement &statement : entry.body)
      if (statement.is("mov") && parameters.contains(statement.operands.back()) &&
          entry.isOnlyWriter(statement))
        parameters[statement.operands[0]] = parameters.at(statement.operands.back());
  }

  void fixBlock() {
    constexpr size_t Block = offsetof(Shape, block);
    if (!isSteady(Block, sizeof(Shape::block)))
      return;
    std::string sizes;
    for (const char axis : {'x', 'y', 'z'}) {
      const uint64_t size = assume(Block + (axis - 'x') * sizeof(uint32_t), sizeof(uint32_t));
      sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
      fixSpecialRegister(std::string("%ntid.") + axis, size);
      bound(std::string("%tid.") + axis, size);
      if (size == 1)
        fixSpecialRegister(std::string("%tid.") + axis, 0);
    }
    if (!contains(entry.header, "ntid "))
      entry.header += ".reqntid " + sizes + "\n";
  }

  void fixGrid() {
    constexpr size_t Size = sizeof(uint32_t), Width = offsetof(Shape, gridWidth),
                     Height = offsetof(Shape, part.groupCount);
    if (!isSteady(Width, Size) || !isSteady(Height, 2 * Size))
      return;
    fixSpecialRegister("%nctaid.x", assume(Width, Size));
    bound("%ctaid.x", assume(Width, Size));
    bound("%ctaid.y", assume(Height, Size));
    bound("%ctaid.z", assume(Height + Size, Size));
    grid = {uint32_t(assume(Width, Size)), 1};
    for (const size_t offset : {Width, Height, Height + Size})
      grid.threads *= valueAt(offset, Size);
    for (const size_t axis : {0, 1, 2})
      grid.threads *= valueAt(offsetof(Shape, block) + axis * Size, Size);
  }

  void fixParameters() {
    for (Statement &statement : entry.body)
      if (statement.is("ld") && statement.has("param") && statement.predicate.empty())
        fixLoad(statement);
  }

  std::set<Fact> guard;
  /// The registers that are given a constant, and hold nothing else.
  Constants constants;
  Ranges ranges;
  Names captured;
  /// Empty unless the guard fixes its width.
  Grid grid = {};

private:
  struct Bytes {
    size_t offset, size;
  };

  bool isSteady(size_t offset, size_t size) const {
    return std::ranges::count(std::span(profile.varies).subspan(offset, size), 0) ==
           ptrdiff_t(size);
  }

  uint64_t valueAt(size_t offset, size_t size) const {
    uint64_t value = 0;
    std::memcpy(&value, &profile.bytes[offset], size);
    return value;
  }

  uint64_t assume(size_t offset, size_t size) {
    return guard.insert({uint32_t(offset), uint32_t(size), valueAt(offset, size)}).first->value;
  }

  /// The original instruction stays, for ptxas to drop.
  void set(Statement &statement, std::string_view result, uint64_t value) {
    statement.text += "\n" + moveOfConstant(result, value);
    if (entry.writers.at(result) == 1)
      constants[result] = value;
  }

  void fixSpecialRegister(std::string_view name, uint64_t value) {
    for (Statement &statement : entry.body)
      if (statement.is("mov") && statement.predicate.empty() && statement.operands.back() == name &&
          widthOf(statement.operands[0]) == 32)
        set(statement, statement.operands[0], value);
  }

  void bound(std::string_view id, uint64_t count) {
    for (const Statement &statement : entry.body)
      if (statement.is("mov") && statement.operands.back() == id && entry.isOnlyWriter(statement) &&
          widthOf(statement.operands[0]) == 32)
        ranges[statement.operands[0]] = {0, count - 1};
  }

  void fixLoad(Statement &load) {
    const std::string_view address = load.operands.at(1).substr(1, load.operands[1].size() - 2);
    const size_t plus = address.find('+');
    const auto parameter = parameters.find(address.substr(0, plus));
    const auto start = plus == std::string_view::npos ? 0 : integerOf(address.substr(plus + 1));
    const std::optional<IntegerType> type = integerTypeOf(load.opcode.back());
    if (parameter == parameters.end() || !start || !type || *start >= parameter->second.size)
      return;
    const size_t size = type->width / 8, end = parameter->second.offset + parameter->second.size;
    size_t offset = parameter->second.offset + *start;
    for (const std::string_view result : load.results()) {
      if (entry.writers.at(result) == 1)
        captured.push_back(result);
      if (offset + size <= end && widthOf(result) != 0 && integers.contains(result) &&
          isSteady(offset, size) && !looksLikeAddress(valueAt(offset, size)))
        set(load, result, type->extend(assume(offset, size)));
      offset += size;
    }
  }

  /// An address gains nothing, and differs from run to run.
  static bool looksLikeAddress(uint64_t value) { return int64_t(value) > int64_t{UINT32_MAX}; }

  Entry &entry;
  const Profile &profile;
  const std::unordered_set<std::string_view> integers;
  std::vector<std::string> names;
  /// By its name, and by each register that holds its address.
  std::unordered_map<std::string_view, Bytes> parameters;
};

} // namespace

std::optional<Specialization> specialize(std::string_view module, std::string_view kernel,
                                         const Profile &profile, const Options &options) {
  std::optional<Entry> entry = parseEntry(module, kernel);
  if (!entry || entry->body.size() > options.maxStatements || hasDebugInformation(*entry) ||
      !entry->isUnderstood() || mayShareVariable(*entry))
    return std::nullopt;
  Specializer specializer(*entry, profile);
  specializer.fixBlock();
  specializer.fixGrid();
  specializer.fixParameters();
  if (specializer.guard.empty() || !hasExactResults(*entry))
    return std::nullopt;

  propagate(*entry, specializer.constants);
  for (const auto &[name, bits] : specializer.constants)
    if (const unsigned width = widthOf(name); width >= 32) {
      const auto value = int64_t(IntegerType{width, true}.extend(bits));
      specializer.ranges[name] = {value, value};
    }
  propagate(*entry, specializer.ranges);
  decideComparisons(*entry, specializer.ranges);
  simplifyAddresses(*entry, specializer.ranges, specializer.captured);
  expandDivisions(*entry, specializer.constants, specializer.ranges);
  if (!protectDifferences(*entry, specializer.constants))
    return std::nullopt;
  // The edits so far have changed only the text of statements.
  const std::string text = entry->print();
  Entry edited = parseEntry(text, kernel).value_or(Entry());
  const uint32_t factor = coarsen(edited, specializer.grid, options.minThreads);
  if (factor == 1)
    dropAtomicResults(edited);
  // Even with half as many threads, more work-items are then in flight than before.
  const unsigned registers = std::max(options.maxRegisters, factor > 2 ? 64U : 0);
  edited.header += ".maxnreg " + std::to_string(registers) + "\n";
  return Specialization{
      edited.print(), {specializer.guard.begin(), specializer.guard.end()}, factor};
}

std::string withLaunchBound(std::string_view module, std::string_view kernel, size_t threads) {
  std::optional<Entry> entry = parseEntry(module, kernel);
  if (!entry)
    return "";
  const std::string bound = ".maxntid " + std::to_string(threads) + "\n";
  // Debug information refers to every kernel.
  if (hasDebugInformation(*entry))
    return std::string(module).insert(module.find(entry->header) + entry->header.size(), bound);
  entry->header += bound;
  return entry->print();
}

std::string withConstants(std::string_view module,
                          const std::function<uint32_t(uint32_t)> &valueOf) {
  const std::string start = std::string("mov.b32 ") + abi::ConstantRegisterPrefix;
  std::string text;
  bool hasChanged = false;
  for (size_t at = 0; (at = module.find(start)) != std::string_view::npos;) {
    const size_t id = at + start.size(), value = module.find(", ", id) + 2;
    const std::string wanted =
        std::to_string(valueOf(integerOf(module.substr(id, value - 2 - id)).value_or(0)));
    const size_t end = module.find(';', value);
    hasChanged |= module.substr(value, end - value) != wanted;
    text.append(module.substr(0, value)).append(wanted);
    module.remove_prefix(end);
  }
  return hasChanged ? text.append(module) : "";
}

} // namespace dpcxx::runtime::cuda::ptx
