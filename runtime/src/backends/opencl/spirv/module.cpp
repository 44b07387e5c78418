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
  return op == Store || op == AtomicStore || op == AssumeTrueKHR || op == FunctionEnd ||
         isWithin(op, ControlBarrier, MemoryBarrier) || isWithin(op, Branch, BranchConditional) ||
         isWithin(op, Return, Unreachable);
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

std::string_view stringAt(std::span<const uint32_t> words) {
  const auto *text = reinterpret_cast<const char *>(words.data());
  return {text, strnlen(text, words.size_bytes())};
}

void refuse(const std::string &what) {
  fail(sycl::errc::build, "dpcxx cannot prepare a SPIR-V image for PoCL that holds " + what +
                              ". Choose another device, such as native_cpu.");
}

Module::Module(const Words &words) : header(words.begin(), words.begin() + HeaderWords) {
  scan(words, [&](Op op, std::span<const uint32_t> rest) {
    Instruction instruction = decode(op, rest);
    if (op == Op::Function)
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
  std::ranges::for_each(globals, define);
  for (const spirv::Function &function : functions) {
    define(function.definition);
    std::ranges::for_each(function.parameters, define);
    for (const Block &block : function.blocks) {
      define({.op = Label, .result = block.label});
      std::ranges::for_each(block.code, define);
    }
    define({FunctionEnd});
  }
  Words words = header;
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
  const auto &[op, noType, result, operands] = global(type);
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

} // namespace dpcxx::runtime::spirv
