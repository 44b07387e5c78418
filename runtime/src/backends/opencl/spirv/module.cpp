#include "runtime/src/backends/opencl/spirv/module.hpp"

#include "runtime/src/errors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_set>
#include <utility>

namespace dpcxx::runtime::spirv {
namespace {

using enum Op;

/// Instructions of OpenCL.DebugInfo.100. Their operands follow the set and this number.
enum DebugOp : uint32_t { DebugFunction = 20, DebugScope = 23 };
constexpr size_t DebugFunctionsSource = 4, DebugFunctionsLine = 5;

[[noreturn]] void failAsDamaged() {
  fail(sycl::errc::build, "the program's SPIR-V image is damaged");
}

bool isWithin(Op op, Op first, Op last) { return op >= first && op <= last; }

bool isInPreamble(Op op) {
  return isWithin(op, SourceContinued, String) || isWithin(op, Extension, ExtInstImport) ||
         isWithin(op, MemoryModel, Capability);
}

bool isAnnotation(Op op) { return isWithin(op, Decorate, MemberDecorate); }

bool hasNoResult(Op op) {
  return op == Line || op == Store || op == AtomicStore || op == AssumeTrueKHR ||
         op == FunctionEnd || isWithin(op, ControlBarrier, MemoryBarrier) ||
         isWithin(op, Branch, BranchConditional) || isWithin(op, Return, Unreachable);
}

bool hasResultAndType(Op op) {
  // clang-format off
  constexpr std::pair<Op, Op> Ranges[] = {
      {Undef, Undef}, {ExtInst, ExtInst}, {ConstantTrue, Variable}, {Load, Load},
      {AccessChain, InBoundsPtrAccessChain}, {VectorExtractDynamic, CopyObject},
      {ConvertFToU, BitCount}, {AtomicLoad, AtomicXor}, {Phi, Phi}, {GroupIAdd, GroupFAdd},
      {GroupUMin, GroupSMin}, {GroupUMax, GroupSMax}, {GroupNonUniformBallot, GroupNonUniformBallot},
      {GroupNonUniformShuffle, GroupNonUniformShuffle}, {ReadClockKHR, ReadClockKHR},
      {AtomicFMinEXT, AtomicFMaxEXT}, {AtomicFAddEXT, AtomicFAddEXT}};
  // clang-format on
  return std::ranges::any_of(Ranges,
                             [&](auto range) { return isWithin(op, range.first, range.second); });
}

bool isLiteral(const Instruction &instruction, size_t index) {
  switch (instruction.op) {
  case Variable:
    return index == 0;
  case ExtInst:
    return index == 1;
  case Load:
  case CompositeExtract:
  case GenericCastToPtrExplicit:
    return index >= 1;
  case Store:
  case VectorShuffle:
  case CompositeInsert:
    return index >= 2;
  case BranchConditional:
    return index >= 3;
  default:
    return isWithin(instruction.op, GroupIAdd, GroupSMax) && index == 1;
  }
}

Instruction decode(Op op, std::span<const uint32_t> words) {
  Instruction instruction{op};
  const auto take = [&] {
    if (words.empty())
      failAsDamaged();
    return std::exchange(words, words.subspan(1)).front();
  };
  if (op == Label || isWithin(op, TypeVoid, TypeFunction)) {
    instruction.result = take();
  } else if (!isInPreamble(op) && !isAnnotation(op) && !hasNoResult(op)) {
    if (!hasResultAndType(op))
      refuse("the instruction with the opcode " + std::to_string(static_cast<uint32_t>(op)));
    instruction.type = take();
    instruction.result = take();
  }
  instruction.operands.assign(words.begin(), words.end());
  // These have further literals.
  constexpr uint32_t FirstVectorAccess = 171, LastVectorAccess = 181;
  if (op == ExtInst && instruction.operands.at(1) >= FirstVectorAccess &&
      instruction.operands[1] <= LastVectorAccess)
    refuse("OpenCL.std's loads and stores of vectors");
  return instruction;
}

/// Visits instructions until `visit` returns false.
template <typename Module, typename Visit> void scan(Module &module, const Visit &visit) {
  for (auto rest = std::span(module).subspan(HeaderWords); !rest.empty();) {
    const size_t length = rest.front() >> 16;
    if (length == 0 || length > rest.size())
      failAsDamaged();
    if (!visit(static_cast<Op>(rest.front() & 0xFFFF), rest.subspan(1, length - 1)))
      return;
    rest = rest.subspan(length);
  }
}

void append(Words &words, const Instruction &instruction) {
  const size_t start = words.size();
  words.push_back(static_cast<uint32_t>(instruction.op));
  for (const Id id : {instruction.type, instruction.result})
    if (id != 0)
      words.push_back(id);
  words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
  words[start] |= (words.size() - start) << 16;
}

} // namespace

void Instruction::forEachId(const std::function<void(Id &)> &visit) {
  for (size_t i = 0; i < operands.size(); ++i)
    if (!isLiteral(*this, i))
      visit(operands[i]);
}

Words wordsOf(std::span<const std::byte> code) {
  if (code.size() < HeaderWords * sizeof(uint32_t) || code.size() % sizeof(uint32_t) != 0)
    failAsDamaged();
  Words module(code.size() / sizeof(uint32_t));
  std::memcpy(module.data(), code.data(), code.size());
  return module;
}

std::string toText(uint32_t version) {
  return std::to_string(version >> 16 & 0xFF) + "." + std::to_string(version >> 8 & 0xFF);
}

void forEachDeclaration(Words &module, const std::function<void(Op, std::span<uint32_t>)> &visit) {
  scan(module, [&](Op op, std::span<uint32_t> words) {
    if (op != Op::Function)
      visit(op, words);
    return op != Op::Function;
  });
}

bool eraseInstructions(Words &module,
                       const std::function<bool(Op, std::span<const uint32_t>)> &isUnwanted) {
  Words kept(module.begin(), module.begin() + HeaderWords);
  scan(module, [&](Op op, std::span<const uint32_t> words) {
    if (!isUnwanted(op, words))
      kept.insert(kept.end(), words.data() - 1, words.data() + words.size());
    return true;
  });
  module.swap(kept);
  return module.size() != kept.size();
}

Id debugSetOf(const Words &module) {
  Id set = 0;
  scan(module, [&](Op op, std::span<const uint32_t> words) {
    if (op == ExtInstImport && !words.empty() &&
        stringAt(words.subspan(1)) == "OpenCL.DebugInfo.100")
      set = words.front();
    return op != MemoryModel;
  });
  return set;
}

std::string_view stringAt(std::span<const uint32_t> words) {
  const auto *text = reinterpret_cast<const char *>(words.data());
  return {text, strnlen(text, words.size_bytes())};
}

void refuse(const std::string &what) {
  fail(sycl::errc::build, "dpcxx cannot prepare a SPIR-V image for PoCL that holds " + what +
                              ". Choose another device, such as native_cpu.");
}

Module::Module(const Words &words)
    : header(words.begin(), words.begin() + HeaderWords), debugSet(debugSetOf(words)) {
  Position position;
  scan(words, [&](Op op, std::span<const uint32_t> rest) {
    Instruction instruction = decode(op, rest);
    const Words &operands = instruction.operands;
    const bool isDebugging = op == ExtInst && operands[0] == debugSet;
    if (op == Label || op == FunctionEnd)
      position = {};
    instruction.position = position;
    if (isDebugging && operands[1] == DebugScope)
      position = {.scope = operands.at(2), .inlinedAt = operands.size() > 3 ? operands[3] : 0};
    else if (op == Line)
      position = {position.scope, position.inlinedAt, operands.at(0), operands.at(1),
                  operands.at(2)};
    else if (isDebugging)
      debugDeclarations.push_back(std::move(instruction));
    else if (op == Op::Function)
      functions.push_back({std::move(instruction)});
    else if (functions.empty())
      (isInPreamble(op)   ? preamble
       : isAnnotation(op) ? annotations
                          : globals)
          .push_back(std::move(instruction));
    else if (op == FunctionParameter)
      functions.back().parameters.push_back(std::move(instruction));
    else if (op == Label)
      functions.back().blocks.push_back({instruction.result});
    else if (op != FunctionEnd && functions.back().blocks.empty())
      failAsDamaged();
    else if (op != FunctionEnd)
      functions.back().blocks.back().code.push_back(std::move(instruction));
    return true;
  });
}

Words Module::encode() const {
  Words definitions;
  std::unordered_set<Id> defined;
  const auto define = [&](const Instruction &instruction) {
    append(definitions, instruction);
    defined.insert(instruction.result);
  };
  Words words = header;
  const auto moveTo = [&](const Position &position) {
    Words scope = {debugSet, DebugScope, position.scope};
    if (position.inlinedAt != 0)
      scope.push_back(position.inlinedAt);
    define({ExtInst, debugDeclarations.at(0).type, words[3]++, std::move(scope)});
    define({Line, 0, 0, {position.file, position.line, position.column}});
  };
  std::ranges::for_each(globals, define);
  std::ranges::for_each(debugDeclarations, define);
  for (const spirv::Function &function : functions) {
    define(function.definition);
    std::ranges::for_each(function.parameters, define);
    for (const Block &block : function.blocks) {
      define({.op = Label, .result = block.label});
      Position position;
      for (const Instruction &each : block.code) {
        if (each.position.scope != 0 && each.position != position)
          moveTo(position = each.position);
        define(each);
      }
    }
    define({FunctionEnd});
  }
  for (const auto *section : {&preamble, &annotations})
    for (const Instruction &each : *section)
      if ((each.op != Name && !isAnnotation(each.op)) || defined.contains(each.operands.at(0)))
        append(words, each);
  words.insert(words.end(), definitions.begin(), definitions.end());
  return words;
}

Id Module::declare(Op op, Words operands, Id type) {
  for (const Instruction &each : globals)
    if (each.op == op && each.type == type && each.operands == operands)
      return each.result;
  globals.push_back({op, type, newId(), std::move(operands)});
  return globals.back().result;
}

Id Module::pointerTo(Id pointee, StorageClass storage) {
  return declare(TypePointer, {storage, pointee});
}

void Module::updateType(spirv::Function &function) {
  Words types = {function.definition.type};
  for (const Instruction &parameter : function.parameters)
    types.push_back(parameter.type);
  function.definition.operands.at(1) = declare(TypeFunction, std::move(types));
}

const Instruction &Module::global(Id id) const {
  const auto found = std::ranges::find(globals, id, &Instruction::result);
  if (found == globals.end())
    failAsDamaged();
  return *found;
}

uint32_t Module::valueOf(Id constant) const {
  const Instruction &definition = global(constant);
  return definition.op == ConstantNull ? 0 : definition.operands.at(0);
}

uint64_t Module::sizeOf(Id type) const {
  const auto &[op, noType, result, operands, position] = global(type);
  switch (op) {
  case TypeInt:
  case TypeFloat:
    return operands.at(0) / 8;
  case TypeVector:
    return sizeOf(operands.at(0)) * std::bit_ceil(operands.at(1));
  case TypeArray:
    return sizeOf(operands.at(0)) * valueOf(operands.at(1));
  case TypeStruct:
    refuse("a variable or a value of a struct type");
  default:
    return sizeof(void *);
  }
}

const uint32_t *Module::decorationOf(Id id, Decoration kind) const {
  for (const Instruction &each : annotations)
    if (each.op == Decorate && each.operands.size() > 2 && each.operands[0] == id &&
        each.operands[1] == kind)
      return &each.operands[2];
  return nullptr;
}

spirv::Function &Module::function(Id id) {
  const auto found = std::ranges::find_if(
      functions, [&](const spirv::Function &each) { return each.definition.result == id; });
  if (found == functions.end())
    failAsDamaged();
  return *found;
}

Instruction *Module::descriptionOf(const spirv::Function &function) {
  const auto found = std::ranges::find_if(debugDeclarations, [&](const Instruction &each) {
    return each.operands[1] == DebugFunction && each.operands.back() == function.definition.result;
  });
  return found == debugDeclarations.end() ? nullptr : &*found;
}

void Module::rename(spirv::Function &function, Id id) {
  if (Instruction *description = descriptionOf(function))
    description->operands.back() = id;
  function.definition.result = id;
}

Position Module::describeWrapper(const spirv::Function &wrapper, const spirv::Function &wrapped) {
  const Instruction *original = descriptionOf(wrapped);
  if (!original)
    return {};
  Instruction copy = *original;
  copy.result = newId();
  copy.operands.back() = wrapper.definition.result;
  const auto source = std::ranges::find(debugDeclarations, copy.operands.at(DebugFunctionsSource),
                                        &Instruction::result);
  if (source == debugDeclarations.end())
    failAsDamaged();
  const Position position = {.scope = copy.result,
                             .file = source->operands.at(2),
                             .line = copy.operands.at(DebugFunctionsLine)};
  debugDeclarations.push_back(std::move(copy));
  return position;
}

} // namespace dpcxx::runtime::spirv
