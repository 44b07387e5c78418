// A module is a row of sections, so linking appends each module's instructions to their section,
// with new ids. What a module may declare only once is merged: capabilities, imports, types and
// built-in variables. Two such declarations are one if their words and decorations are, after
// renumbering; a module declares everything before its uses, so one pass finds that. Constants are
// merged likewise, because types refer to them, and so is debug information. Functions and all
// other variables stay each module's own.
#include "toolchains/targets/spirv/linker.hpp"

#include "toolchains/targets/spirv/grammar.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

constexpr uint32_t InputStorage = 1, LinkageAttributes = 41;

/// Whether an instruction outside the functions has a result, and does not just describe.
bool isDeclaration(Op op) {
  return op == Op::ExtInstImport || op == Op::String || sectionOf(op) == Globals;
}

Error cannotLink(const Twine &why) {
  return createStringError("internal error: cannot link the parts of a SPIR-V image: " + why +
                           "; -fsycl-device-code-split=per_kernel needs no such link");
}

/// What has been linked so far.
struct Output {
  Sections sections;
  uint32_t bound = 1;
  /// The id of each declaration that can be merged, by its words; 0 if it has none.
  StringMap<uint32_t> declarations;
  /// Of functions and variables.
  StringSet<> names;
};

class ModuleLinker {
public:
  ModuleLinker(Output &output, Words module) : output(output), module(std::move(module)) {}

  Error link() {
    if (Error error = parse())
      return error;
    const auto firstFunction = find_if(code, [](auto &each) { return each.op == Op::Function; });
    const auto preamble = make_range(code.begin(), firstFunction);
    for (const Instruction &each : preamble)
      if (sectionOf(each.op) == Decorations)
        append_range(decorations[each.operands[0]], encode(each.op, each.operands.drop_front()));
    for (const Instruction &each : preamble)
      if (isDeclaration(each.op))
        addDeclaration(each, sectionOf(each.op));
    addFunctions(ArrayRef(code).drop_front(firstFunction - code.begin()));
    for (const Instruction &each : preamble)
      if (!isDeclaration(each.op))
        addDescription(each, sectionOf(each.op));
    return Error::success();
  }

private:
  Error parse() {
    std::optional<std::vector<Instruction>> decoded = decode(module);
    if (!decoded)
      return cannotLink("one is damaged");
    code = std::move(*decoded);
    ids.resize(module[BoundWord]);
    for (const Instruction &each : code) {
      bool isInBound = true;
      if (!forEachId(each, [&](uint32_t &id) { isInBound &= id < ids.size(); }))
        return cannotLink("one has the opcode " + Twine(static_cast<uint32_t>(each.op)));
      if (!isInBound)
        return cannotLink("one is damaged");
    }
    return Error::success();
  }

  void renumber(uint32_t &id) {
    if (ids[id] == 0)
      ids[id] = output.bound++;
    id = ids[id];
  }

  void add(const Instruction &instruction, Section section) {
    forEachId(instruction, [&](uint32_t &id) { renumber(id); });
    append_range(output.sections[section], encode(instruction.op, instruction.operands));
  }

  /// Gives the instruction the id of an equal one and returns true, if there is one.
  bool merge(const Instruction &instruction, size_t resultIndex) {
    const uint32_t result = instruction.operands[resultIndex];
    Words operands = instruction.operands.vec();
    forEachId({instruction.op, operands, instruction.isDebugDeclaration}, [&](uint32_t &id) {
      if (&id != &operands[resultIndex])
        renumber(id);
    });
    operands[resultIndex] = 0;
    Words key = encode(instruction.op, operands);
    append_range(key, decorations.lookup(result));
    assert(ids[result] == 0 && "a declaration comes before its uses");
    const auto [known, isNew] = output.declarations.try_emplace(bytesOf(key), output.bound);
    output.bound += isNew;
    ids[result] = known->second;
    if (!isNew)
      merged.insert(result);
    return !isNew;
  }

  void addDeclaration(const Instruction &instruction, Section section) {
    const Op op = instruction.op;
    const bool hasNoType = section != Globals || (op >= Op::TypeVoid && op <= Op::TypePipe);
    if (op == Op::Variable && instruction.operands[2] != InputStorage)
      symbols.insert(instruction.operands[1]);
    else if (merge(instruction, hasNoType ? 0 : 1))
      return;
    add(instruction, section);
  }

  void addFunctions(ArrayRef<Instruction> rest) {
    while (!rest.empty()) {
      const auto *end = find_if(rest, [](auto &each) { return each.op == Op::FunctionEnd; });
      const ArrayRef<Instruction> function = rest.take_front(end - rest.begin() + 1);
      rest = rest.drop_front(function.size());
      const bool hasBody = any_of(function, [](auto &each) { return each.op == Op::Label; });
      if (hasBody)
        symbols.insert(function.front().operands[1]);
      if (hasBody || !merge(function.front(), 1)) {
        for (const Instruction &each : function)
          add(each, hasBody ? Functions : FunctionDeclarations);
      } else {
        for (const Instruction &parameter : function.drop_front().drop_back())
          merged.insert(parameter.operands[1]);
      }
    }
  }

  void addDescription(const Instruction &instruction, Section section) {
    const bool hasTarget = describesAnId(section);
    if (hasTarget && merged.contains(instruction.operands[0]))
      return;
    if (hasTarget && symbols.contains(instruction.operands[0])) {
      if (section == Names)
        return addUniqueName(instruction);
      // Only entry points are looked up, and two modules may export one helper.
      if (instruction.operands[1] == LinkageAttributes)
        return;
    }
    if (!hasTarget && section != EntryPoints && section != ExecutionModes) {
      const Words key = encode(instruction.op, instruction.operands);
      if (!output.declarations.try_emplace(bytesOf(key)).second)
        return;
    }
    add(instruction, section);
  }

  /// Drivers turn a module into LLVM's IR, and may take two functions of one name for one.
  void addUniqueName(const Instruction &instruction) {
    std::string name = stringAt(instruction.operands.drop_front()).str();
    while (!output.names.insert(name).second)
      name += "." + std::to_string(ids[instruction.operands[0]]);
    Words operands = {instruction.operands[0]};
    append_range(operands, wordsOfString(name));
    add({Op::Name, operands}, Names);
  }

  Output &output;
  Words module;
  /// These point into `module`, and are renumbered there as they are added.
  std::vector<Instruction> code;
  /// The rest is by the module's own ids. This gives the new one, or 0 if there is none yet.
  Words ids;
  DenseMap<uint32_t, Words> decorations;
  /// What an earlier module has declared, named and decorated.
  DenseSet<uint32_t> merged;
  /// Its own functions and variables.
  DenseSet<uint32_t> symbols;
};

} // namespace

Expected<std::string> linkModules(ArrayRef<StringRef> modules) {
  Output output;
  Words linked;
  for (const StringRef bytes : modules) {
    Words module = wordsOf(bytes);
    if (module.size() < HeaderWords)
      return cannotLink("one is damaged");
    if (linked.empty() || module[VersionWord] > linked[VersionWord])
      linked.assign(module.begin(), module.begin() + HeaderWords);
    if (Error error = ModuleLinker(output, std::move(module)).link())
      return error;
  }
  assert(!linked.empty() && "an image has a part");
  linked[BoundWord] = output.bound;
  return assemble(linked, output.sections);
}

} // namespace dpcxx::spirv
