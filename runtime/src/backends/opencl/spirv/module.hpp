// A SPIR-V module as data that can be edited. It takes the instructions that dpcxx's images hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dpcxx::runtime::spirv {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

inline constexpr size_t HeaderWords = 5;

// The specification's numbers, as far as they are needed.
// clang-format off
enum class Op : uint32_t {
  Undef = 1, SourceContinued = 2, Name = 5, String = 7, Line = 8, Extension = 10,
  ExtInstImport = 11, ExtInst = 12, MemoryModel = 14, EntryPoint = 15, ExecutionMode = 16, Capability = 17,
  TypeVoid = 19, TypeBool = 20, TypeInt = 21, TypeFloat = 22, TypeVector = 23, TypeArray = 28,
  TypeStruct = 30, TypePointer = 32, TypeFunction = 33,
  ConstantTrue = 41, ConstantFalse = 42, Constant = 43, ConstantNull = 46, SpecConstant = 50,
  SpecConstantOp = 52, Function = 54, FunctionParameter = 55, FunctionEnd = 56, FunctionCall = 57,
  Variable = 59, Load = 61, Store = 62, CopyMemory = 63, AccessChain = 65, InBoundsAccessChain = 66,
  InBoundsPtrAccessChain = 70, Decorate = 71, MemberDecorate = 72, VectorExtractDynamic = 77,
  VectorShuffle = 79, CompositeConstruct = 80, CompositeExtract = 81, CompositeInsert = 82,
  CopyObject = 83, ConvertFToU = 109, UConvert = 113, GenericCastToPtrExplicit = 123, Bitcast = 124,
  IAdd = 128, FAdd = 129, ISub = 130, IMul = 132, UDiv = 134, UMod = 137, Select = 169, IEqual = 170,
  UGreaterThan = 172, SGreaterThan = 173, ULessThan = 176, SLessThan = 177, ShiftRightLogical = 194,
  ShiftLeftLogical = 196, BitCount = 205, ControlBarrier = 224, MemoryBarrier = 225,
  AtomicLoad = 227, AtomicStore = 228, AtomicXor = 242, Phi = 245, Label = 248, Branch = 249,
  BranchConditional = 250, Switch = 251, Return = 253, ReturnValue = 254, Unreachable = 255,
  GroupIAdd = 264, GroupFAdd = 265, GroupUMin = 267, GroupSMin = 268, GroupUMax = 270,
  GroupSMax = 271, GroupNonUniformBallot = 339, GroupNonUniformShuffle = 345, ReadClockKHR = 5056,
  AtomicFMinEXT = 5614, AtomicFMaxEXT = 5615, AssumeTrueKHR = 5630, AtomicFAddEXT = 6035,
};
enum class BuiltInKind : uint32_t {
  NumWorkgroups = 24, WorkgroupSize = 25, WorkgroupId = 26, LocalInvocationId = 27,
  GlobalInvocationId = 28, SubgroupSize = 36, SubgroupMaxSize = 37, NumSubgroups = 38,
  SubgroupId = 40, SubgroupLocalInvocationId = 41,
};
enum StorageClass : uint32_t { Input = 1, Workgroup = 4, CrossWorkgroup = 5, FunctionStorage = 7 };
enum Decoration : uint32_t {
  SpecId = 1, BuiltIn = 11, FuncParamAttr = 38, LinkageAttributes = 41, Alignment = 44,
};
// clang-format on

/// Where an instruction comes from in the source. All is zero if that is not known.
struct Position {
  Id scope = 0, inlinedAt = 0, file = 0;
  uint32_t line = 0, column = 0;
  bool operator==(const Position &) const = default;
};

struct Instruction {
  Op op;
  /// Zero if it has none.
  Id type = 0, result = 0;
  Words operands = {};
  Position position = {};

  /// Visits the operands that are ids, not literals. For the instructions in a block.
  void forEachId(const std::function<void(Id &)> &visit);
};

struct Block {
  Id label;
  std::vector<Instruction> code = {};
};

struct Function {
  Instruction definition;
  std::vector<Instruction> parameters = {};
  std::vector<Block> blocks = {};
};

/// Throws `errc::build` if the bytes cannot be a module.
Words wordsOf(std::span<const std::byte> code);

/// Such as "1.4", for the header's word of the version.
std::string toText(uint32_t version);

/// Visits the instructions before the first function, without their first word.
void forEachDeclaration(Words &module, const std::function<void(Op, std::span<uint32_t>)> &visit);

/// Says whether there was any instruction to erase.
bool eraseInstructions(Words &module,
                       const std::function<bool(Op, std::span<const uint32_t>)> &isUnwanted);

/// The id of the imported instruction set for debug information; 0 if the module has none.
Id debugSetOf(const Words &module);

/// The string literal with which these operands begin.
std::string_view stringAt(std::span<const uint32_t>);

/// Throws `errc::build`, for something in a module that cannot be edited safely.
[[noreturn]] void refuse(const std::string &what);

class Module {
public:
  explicit Module(const Words &);
  /// Leaves out the names and decorations of ids that are no longer defined.
  Words encode() const;

  Id newId() { return header[3]++; }
  /// Finds a type or a constant, or declares it.
  Id declare(Op, Words operands = {}, Id type = 0);
  Id pointerTo(Id pointee, StorageClass = FunctionStorage);
  /// Gives a function the type that fits its parameters.
  void updateType(Function &);

  /// The type, constant or variable with this id.
  const Instruction &global(Id) const;
  Id pointeeOf(Id pointerType) const { return global(pointerType).operands.at(1); }
  /// The low word of an integer constant.
  uint32_t valueOf(Id constant) const;
  /// At least the bytes that a value of the type takes.
  uint64_t sizeOf(Id type) const;
  /// The first operand of a decoration; null if the id has none of that kind.
  const uint32_t *decorationOf(Id, Decoration) const;
  Function &function(Id);
  /// Gives a function another id, which its debug information follows.
  void rename(Function &, Id);
  /// Gives `wrapper` debug information like that of `wrapped`, and returns a position within it.
  Position describeWrapper(const Function &wrapper, const Function &wrapped);

  /// The instructions of these two have all their words among the operands.
  std::vector<Instruction> preamble, annotations;
  std::vector<Instruction> globals;
  std::vector<Function> functions;

private:
  Instruction *descriptionOf(const Function &);

  Words header;
  Id debugSet;
  std::vector<Instruction> debugDeclarations;
};

} // namespace dpcxx::runtime::spirv
