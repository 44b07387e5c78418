#include "toolchains/targets/spirv/debug_lines.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/grammar.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

constexpr StringLiteral Marker = "__dpcxx_position";

Words operator+(Words first, const Words &second) {
  append_range(first, second);
  return first;
}

/// Declares files, functions and inlined calls as the code first refers to them.
class Declarations {
public:
  Declarations(uint32_t &bound, uint32_t voidType,
               const DenseMap<const DISubprogram *, uint32_t> &functions)
      : bound(bound), voidType(voidType), set(bound++), functions(functions) {}

  Words import() const { return encode(Op::ExtInstImport, Words{set} + wordsOfString(DebugSet)); }

  /// The instructions that give what follows them, up to the block's end, this position.
  Words at(const DILocation &position) {
    const Words scope = scopeOf(position);
    return encode(Op::ExtInst, Words{voidType, bound++, set, uint32_t(DebugOp::Scope)} + scope) +
           encode(Op::Line,
                  {pathOf(*position.getFile()), position.getLine(), position.getColumn()});
  }

  Words strings, globals;

private:
  uint32_t declare(DebugOp op, const Words &operands) {
    append_range(globals,
                 encode(Op::ExtInst, Words{voidType, bound, set, uint32_t(op)} + operands));
    return bound++;
  }

  uint32_t once(const void *key, function_ref<uint32_t()> make) {
    if (!ids.contains(key)) {
      const uint32_t id = make();
      ids[key] = id;
    }
    return ids[key];
  }

  uint32_t string(StringRef text) {
    // An instruction's length has 16 bits, and the name of a template's instance has no limit.
    constexpr size_t Longest = 65000;
    const auto [known, isNew] = stringIds.try_emplace(text, bound);
    if (isNew)
      append_range(strings,
                   encode(Op::String, Words{bound++} + wordsOfString(text.take_front(Longest))));
    return known->second;
  }

  uint32_t pathOf(const DIFile &file) {
    SmallString<128> path = file.getFilename();
    if (!sys::path::is_absolute(path))
      sys::path::append(path = file.getDirectory(), file.getFilename());
    return string(path);
  }

  uint32_t sourceOf(const DIFile &file) {
    return once(&file, [&] { return declare(DebugOp::Source, {pathOf(file)}); });
  }

  uint32_t unitOf(const DICompileUnit &unit) {
    constexpr uint32_t SetVersion = 0x10000, DwarfVersion = 4, OpenClCpp = 4;
    return once(&unit, [&] {
      return declare(DebugOp::CompilationUnit,
                     {SetVersion, DwarfVersion, sourceOf(*unit.getFile()), OpenClCpp});
    });
  }

  uint32_t functionOf(const DISubprogram &function) {
    constexpr uint32_t IsDefinition = 1 << 3;
    return once(&function, [&] {
      if (functionType == 0) {
        none = declare(DebugOp::None, {});
        functionType = declare(DebugOp::TypeFunction, {0, voidType});
      }
      return declare(DebugOp::Function,
                     {string(function.getName()), functionType, sourceOf(*function.getFile()),
                      function.getLine(), 0, unitOf(*function.getUnit()), string(""), IsDefinition,
                      function.getScopeLine(), functions.lookup_or(&function, none)});
    });
  }

  /// A scope, and the call at which it is inlined if there is one.
  Words scopeOf(const DILocation &position) {
    const DILocalScope &scope = *position.getScope();
    Words words = {functionOf(*scope.getSubprogram())};
    // Drivers take a line's file from its scope.
    if (scope.getFile() != scope.getSubprogram()->getFile())
      words[0] = once(&scope, [&] {
        return declare(DebugOp::LexicalBlock, {sourceOf(*scope.getFile()), 1, 0, words[0]});
      });
    if (const DILocation *call = position.getInlinedAt())
      words.push_back(once(call, [&] {
        return declare(DebugOp::InlinedAt, Words{call->getLine()} + scopeOf(*call));
      }));
    return words;
  }

  uint32_t &bound;
  const uint32_t voidType, set;
  /// Those that are not only inlined.
  const DenseMap<const DISubprogram *, uint32_t> &functions;
  uint32_t none = 0, functionType = 0;
  DenseMap<const void *, uint32_t> ids;
  StringMap<uint32_t> stringIds;
};

/// What the engine has made of the markers.
struct Markers {
  Markers(ArrayRef<Instruction> code, const Positions &positions) {
    DenseMap<uint32_t, uint32_t> numbers;
    uint32_t current = 0;
    for (const Instruction &each : code) {
      const ArrayRef<uint32_t> operands = each.operands;
      if (each.op == Op::Name && stringAt(operands.drop_front()) == Marker) {
        function = operands[0];
      } else if (each.op == Op::TypeVoid) {
        voidType = operands[0];
      } else if (each.op == Op::Constant) {
        numbers[operands[1]] = operands[2];
      } else if (each.op == Op::Function) {
        current = operands[1];
      } else if (each.op == Op::FunctionCall && operands[2] == function) {
        // A zero may be an OpConstantNull.
        const DILocation *position = positions.at(numbers.lookup(operands[3]));
        calls[&each] = position;
        functions[position->getInlinedAtScope()->getSubprogram()] = current;
        removed.insert(operands[1]);
      }
      if (current == function && (each.op == Op::Function || each.op == Op::FunctionParameter))
        removed.insert(operands[1]);
    }
  }

  uint32_t function = 0, voidType = 0;
  DenseMap<const Instruction *, const DILocation *> calls;
  DenseMap<const DISubprogram *, uint32_t> functions;
  /// The ids that go with them.
  DenseSet<uint32_t> removed;
};

} // namespace

Positions markPositions(Module &module) {
  Positions positions;
  DenseMap<const DILocation *, uint32_t> numbers;
  for (Function &function : module) {
    DISubprogram *own = function.getSubprogram();
    if (!own)
      continue;
    for (BasicBlock &block : function) {
      const DILocation *last = nullptr;
      for (llvm::Instruction &instruction :
           make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
        const DILocation *position = instruction.getDebugLoc();
        // A driver refuses a call without a position, so each block starts with one.
        if (!position)
          position = last ? last : DILocation::get(module.getContext(), 0, 0, own);
        if (std::exchange(last, position) == position)
          continue;
        const auto [known, isNew] = numbers.try_emplace(position, positions.size());
        if (isNew)
          positions.push_back(position);
        IRBuilder<> builder(&instruction);
        callLibrary(builder, Marker, builder.getVoidTy(), {builder.getInt32(known->second)});
      }
    }
  }
  StripDebugInfo(module);
  return positions;
}

Expected<std::string> writeLineTables(std::string bytes, const Positions &positions) {
  if (positions.empty())
    return bytes;
  Words module = wordsOf(bytes);
  const std::optional<std::vector<Instruction>> code = decode(module);
  if (!code)
    return createStringError("internal error: the engine has made a damaged SPIR-V module");
  const Markers markers(*code, positions);
  Declarations declarations(module[BoundWord], markers.voidType, markers.functions);

  Sections sections;
  bool isInFunctions = false, isInMarker = false;
  for (const Instruction &each : *code) {
    if (each.op == Op::Function) {
      isInFunctions = true;
      isInMarker = each.operands[1] == markers.function;
    }
    const Section section = isInFunctions ? Functions : sectionOf(each.op);
    if (const DILocation *position = markers.calls.lookup(&each))
      append_range(sections[section], declarations.at(*position));
    else if (!isInMarker && !(describesAnId(section) && markers.removed.contains(each.operands[0])))
      append_range(sections[section], encode(each.op, each.operands));
  }
  append_range(sections[Imports], declarations.import());
  append_range(sections[Sources], declarations.strings);
  append_range(sections[Globals], declarations.globals);
  return assemble(ArrayRef(module).take_front(HeaderWords), sections);
}

} // namespace dpcxx::spirv
