#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::spirv {

static constexpr StringRef Prefix = "__spirv_";

static std::string mangle(const Type *type) {
  if (type->isFloatingPointTy())
    return type->isHalfTy() ? "Dh" : type->isFloatTy() ? "f" : "d";
  return type->isIntegerTy(8)    ? "c"
         : type->isIntegerTy(16) ? "s"
         : type->isIntegerTy(32) ? "i"
                                 : "l";
}

/// A pointer points to characters if it is constant, and else to the instruction's value.
static std::string mangle(const Type *type, const Type *valueType) {
  if (!type->isPointerTy())
    return mangle(type);
  const unsigned space = type->getPointerAddressSpace();
  return (space == Private ? "P" : "PU3AS" + std::to_string(space)) +
         (space == Constant ? "c" : mangle(valueType));
}

CallInst *emitInstruction(IRBuilderBase &builder, const Twine &name, Type *result,
                          ArrayRef<Value *> operands) {
  const std::string plain = (Prefix + name).str();
  std::string symbol = "_Z" + std::to_string(plain.size()) + plain;
  SmallVector<Type *> types;
  for (const Value *operand : operands) {
    types.push_back(operand->getType());
    symbol += mangle(types.back(), result->isVoidTy() ? operands.back()->getType() : result);
  }
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst *call = builder.CreateCall(callee, operands);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

StringRef instructionName(const Function &function) {
  StringRef name = function.getName();
  size_t length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length))
    name = name.take_front(length);
  return function.isDeclaration() && name.consume_front(Prefix) ? name : "";
}

bool isCollective(const Function &function) {
  const StringRef name = instructionName(function);
  return name == "ControlBarrier" || name.starts_with("Group");
}

bool isLegalScalar(const Type *type) {
  if (type->isIntegerTy())
    return is_contained({1u, 8u, 16u, 32u, 64u}, type->getIntegerBitWidth());
  return type->isHalfTy() || type->isFloatTy() || type->isDoubleTy() || type->isPointerTy();
}

void replace(Instruction &instruction, Value *replacement) {
  if (replacement)
    instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

void eraseAll(ArrayRef<Instruction *> instructions) {
  for (Instruction *instruction : instructions)
    instruction->dropAllReferences();
  for (Instruction *instruction : instructions)
    instruction->eraseFromParent();
}

Value *addBytes(IRBuilderBase &builder, Value *pointer, uint64_t bytes) {
  return bytes == 0 ? pointer : builder.CreateInBoundsPtrAdd(pointer, builder.getInt64(bytes));
}

Error cannotExpress(const Instruction &instruction) {
  const std::string text = formatv("{0}", instruction);
  return createStringError("spir64 has no equivalent of '" + StringRef(text).trim() + "' in '" +
                           demangle(instruction.getFunction()->getName()) + "'");
}

} // namespace dpcxx::spirv
