#include "toolchains/targets/spirv/grammar.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace dpcxx::spirv {
namespace {

struct Layout {
  uint32_t firstOpcode, lastOpcode;
  /// A letter for each operand: an id, a literal word or a string. The last letter repeats.
  llvm::StringLiteral kinds;
};

// In the order of opcodes. Images, pipes and device-side queues are left out, and so is OpSwitch,
// whose layout depends on a type: legalisation leaves none.
constexpr Layout Layouts[] = {
    {1, 1, "i"},         // Undef
    {3, 3, "llis"},      // Source
    {4, 4, "s"},         // SourceExtension
    {5, 5, "is"},        // Name
    {7, 7, "is"},        // String
    {8, 8, "il"},        // Line
    {10, 10, "s"},       // Extension
    {11, 11, "is"},      // ExtInstImport
    {12, 12, "iiili"},   // ExtInst
    {14, 14, "l"},       // MemoryModel
    {15, 15, "lisi"},    // EntryPoint
    {16, 16, "il"},      // ExecutionMode
    {17, 17, "l"},       // Capability
    {19, 22, "il"},      // TypeVoid to TypeFloat
    {23, 23, "iil"},     // TypeVector
    {28, 30, "i"},       // TypeArray to TypeStruct
    {31, 31, "is"},      // TypeOpaque
    {32, 32, "ili"},     // TypePointer
    {33, 34, "i"},       // TypeFunction, TypeEvent
    {41, 43, "iil"},     // ConstantTrue to Constant
    {44, 44, "i"},       // ConstantComposite
    {46, 46, "i"},       // ConstantNull
    {48, 50, "iil"},     // SpecConstantTrue to SpecConstant
    {51, 51, "i"},       // SpecConstantComposite
    {54, 54, "iili"},    // Function
    {55, 57, "i"},       // FunctionParameter to FunctionCall
    {59, 59, "iili"},    // Variable
    {61, 61, "iiil"},    // Load
    {62, 63, "iil"},     // Store, CopyMemory
    {64, 64, "iiil"},    // CopyMemorySized
    {65, 67, "i"},       // AccessChain to PtrAccessChain
    {69, 70, "i"},       // GenericPtrMemSemantics, InBoundsPtrAccessChain
    {71, 72, "il"},      // Decorate, MemberDecorate
    {77, 78, "i"},       // VectorExtractDynamic, VectorInsertDynamic
    {79, 79, "iiiil"},   // VectorShuffle
    {80, 80, "i"},       // CompositeConstruct
    {81, 81, "iiil"},    // CompositeExtract
    {82, 82, "iiiil"},   // CompositeInsert
    {83, 83, "i"},       // CopyObject
    {109, 122, "i"},     // ConvertFToU to GenericCastToPtr
    {123, 123, "iiil"},  // GenericCastToPtrExplicit
    {124, 205, "i"},     // Bitcast to BitCount
    {224, 245, "i"},     // ControlBarrier to Phi
    {246, 246, "iil"},   // LoopMerge
    {247, 247, "il"},    // SelectionMerge
    {248, 249, "i"},     // Label, Branch
    {250, 250, "iiil"},  // BranchConditional
    {253, 255, "i"},     // Return to Unreachable
    {256, 257, "il"},    // LifetimeStart, LifetimeStop
    {259, 263, "i"},     // GroupAsyncCopy to GroupBroadcast
    {264, 271, "iiili"}, // GroupIAdd to GroupSMax
    {318, 319, "i"},     // AtomicFlagTestAndSet, AtomicFlagClear
    {333, 341, "i"},     // GroupNonUniformElect to GroupNonUniformBallotBitExtract
    {342, 342, "iiili"}, // GroupNonUniformBallotBitCount
    {343, 348, "i"},     // GroupNonUniformBallotFindLSB to GroupNonUniformShuffleDown
    {349, 364, "iiili"}, // GroupNonUniformIAdd to GroupNonUniformLogicalXor
    {400, 403, "i"},     // CopyLogical to PtrDiff
    {5056, 5056, "i"},   // ReadClockKHR
    {5614, 5615, "i"},   // AtomicFMinEXT, AtomicFMaxEXT
    {5630, 5631, "i"},   // AssumeTrueKHR, ExpectKHR
    {6035, 6035, "i"},   // AtomicFAddEXT
};

/// OpenCL.std's loads of vectors end in a count, and its rounding stores in a mode.
constexpr uint32_t EndInLiteral[] = {171, 174, 176, 178, 179, 181};

llvm::StringRef kindsOf(uint32_t opcode) {
  const Layout *layout =
      llvm::partition_point(Layouts, [&](const Layout &each) { return each.lastOpcode < opcode; });
  return layout != std::end(Layouts) && layout->firstOpcode <= opcode
             ? llvm::StringRef(layout->kinds)
             : llvm::StringRef();
}

/// Each begins with the four operands of every OpExtInst.
llvm::StringRef kindsOf(DebugOp op) {
  switch (op) {
  case DebugOp::None:
  case DebugOp::Scope:
  case DebugOp::Source:
    return "iiili";
  case DebugOp::CompilationUnit:
    return "iiilllil";
  case DebugOp::TypeFunction:
  case DebugOp::InlinedAt:
    return "iiilli";
  case DebugOp::Function:
    return "iiiliiilliilli";
  case DebugOp::LexicalBlock:
    return "iiililli";
  }
  return {};
}

} // namespace

Words wordsOf(llvm::StringRef bytes) {
  Words words(llvm::divideCeil(bytes.size(), sizeof(uint32_t)));
  llvm::copy(bytes, reinterpret_cast<char *>(words.data()));
  return words;
}

llvm::StringRef bytesOf(llvm::ArrayRef<uint32_t> words) {
  return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint32_t)};
}

Words wordsOfString(llvm::StringRef text) { return wordsOf(text.str() + '\0'); }

llvm::StringRef stringAt(llvm::ArrayRef<uint32_t> words) {
  return bytesOf(words).split('\0').first;
}

std::optional<std::vector<Instruction>> decode(Words &module) {
  if (module.size() < HeaderWords)
    return std::nullopt;
  std::vector<Instruction> code;
  bool isInFunctions = false;
  for (auto rest = llvm::MutableArrayRef(module).drop_front(HeaderWords); !rest.empty();) {
    const size_t length = rest.front() >> 16;
    if (length == 0 || length > rest.size())
      return std::nullopt;
    const auto op = static_cast<Op>(rest.front() & 0xFFFF);
    isInFunctions |= op == Op::Function;
    code.push_back({op, rest.slice(1, length - 1), op == Op::ExtInst && !isInFunctions});
    rest = rest.drop_front(length);
  }
  return code;
}

Words encode(Op op, llvm::ArrayRef<uint32_t> operands) {
  Words words = {static_cast<uint32_t>(operands.size() + 1) << 16 | static_cast<uint32_t>(op)};
  llvm::append_range(words, operands);
  return words;
}

std::string assemble(llvm::ArrayRef<uint32_t> header, const Sections &sections) {
  std::string bytes = bytesOf(header).str();
  for (const Words &section : sections)
    bytes += bytesOf(section);
  return bytes;
}

Section sectionOf(Op op) {
  switch (op) {
  case Op::Capability:
    return Capabilities;
  case Op::Extension:
    return Extensions;
  case Op::ExtInstImport:
    return Imports;
  case Op::MemoryModel:
    return MemoryModel;
  case Op::EntryPoint:
    return EntryPoints;
  case Op::ExecutionMode:
    return ExecutionModes;
  case Op::Source:
  case Op::SourceExtension:
  case Op::String:
    return Sources;
  case Op::Name:
  case Op::MemberName:
    return Names;
  case Op::Decorate:
  case Op::MemberDecorate:
    return Decorations;
  default:
    return Globals;
  }
}

bool forEachId(const Instruction &instruction, llvm::function_ref<void(uint32_t &)> visit) {
  auto [op, operands, isDebugDeclaration] = instruction;
  llvm::StringRef kinds = kindsOf(static_cast<uint32_t>(op));
  if (isDebugDeclaration && operands.size() > 3) {
    kinds = kindsOf(static_cast<DebugOp>(operands[3]));
  } else if (op == Op::SpecConstantOp && operands.size() > 2) {
    // Its type and result, an opcode, and then what that instruction takes after its own result.
    llvm::for_each(operands.take_front(2), visit);
    kinds = kindsOf(operands[2]);
    kinds = kinds.size() > 2 ? kinds.drop_front(2) : kinds.take_back();
    operands = operands.drop_front(3);
  } else if (op == Op::ExtInst && operands.size() > 4 &&
             llvm::is_contained(EndInLiteral, operands[3])) {
    operands = operands.drop_back();
  }
  if (kinds.empty())
    return false;
  for (uint32_t &word : operands) {
    if (kinds.front() == 'i')
      visit(word);
    // A string ends with the word whose last byte is zero.
    if (kinds.size() > 1 && (kinds.front() != 's' || word >> 24 == 0))
      kinds = kinds.drop_front();
  }
  return true;
}

} // namespace dpcxx::spirv
