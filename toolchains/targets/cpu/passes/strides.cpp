#include "toolchains/targets/cpu/passes/strides.hpp"

#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/Support/CheckedArithmetic.h>

using namespace llvm;

namespace dpcxx::cpu {

std::optional<int64_t> Strides::of(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return 0;
  if (const auto found = known.find(value); found != known.end())
    return found->second;
  const std::optional<int64_t> stride = compute(*instruction);
  return known[value] = stride;
}

bool Strides::isScattered(const Instruction &access) {
  constexpr int64_t CacheLine = 64;
  const Value *address = getLoadStorePointerOperand(&access);
  const std::optional<int64_t> stride = address ? of(address) : 0;
  return !stride || *stride <= -CacheLine || *stride >= CacheLine;
}

std::optional<int64_t> Strides::compute(const Instruction &instruction) {
  const Primitive primitive = primitiveCalledBy(instruction);
  if (primitive == Primitive::X || primitive == Primitive::Index)
    return 1;
  if (isa<AllocaInst>(instruction) || primitive == Primitive::Frame || isSyncPoint(instruction) ||
      instruction.isAtomic())
    return std::nullopt;
  if (const auto *phi = dyn_cast<PHINode>(&instruction))
    return ofPhi(*phi);
  if (all_of(instruction.operands(), [&](const Value *operand) { return of(operand) == 0; }))
    return 0;
  if (isa<TruncInst, ZExtInst, SExtInst, FreezeInst>(instruction))
    return of(instruction.getOperand(0));
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    return ofAddress(*address);
  if (const auto *arithmetic = dyn_cast<BinaryOperator>(&instruction))
    return ofArithmetic(*arithmetic);
  return std::nullopt;
}

std::optional<int64_t> Strides::ofAddress(const GetElementPtrInst &address) {
  std::optional<int64_t> total = of(address.getPointerOperand());
  for (auto step = gep_type_begin(address); total && step != gep_type_end(address); ++step) {
    const std::optional<int64_t> index = of(step.getOperand());
    if (!index)
      return std::nullopt;
    if (*index != 0)
      total = checkedMulAdd<int64_t>(
          *index, step.getSequentialElementStride(address.getDataLayout()), *total);
  }
  return total;
}

std::optional<int64_t> Strides::ofArithmetic(const BinaryOperator &operation) {
  const std::optional<int64_t> left = of(operation.getOperand(0));
  const std::optional<int64_t> right = of(operation.getOperand(1));
  if (!left || !right)
    return std::nullopt;
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::Add || opcode == Instruction::Or)
    return checkedAdd(*left, *right);
  if (opcode == Instruction::Sub)
    return checkedSub(*left, *right);
  const auto *constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (!constant || constant->getBitWidth() > 64)
    return std::nullopt;
  const int64_t value = constant->getSExtValue();
  if (opcode == Instruction::Mul)
    return checkedMul(*left, value);
  // Shifts and masks are also how the optimiser writes a conversion to `int` and back.
  if (opcode == Instruction::And && value >= INT32_MAX)
    return left;
  if (!operation.isShift() || value < 0 || value > 62)
    return std::nullopt;
  const int64_t factor = int64_t(1) << value;
  if (opcode == Instruction::Shl)
    return checkedMul(*left, factor);
  return *left % factor == 0 ? std::optional(*left / factor) : std::nullopt;
}

std::optional<int64_t> Strides::ofPhi(const PHINode &phi) {
  // A loop's phi keeps the stride that it starts with if its update does, given that stride.
  known[&phi] = std::nullopt;
  const auto *entry = find_if(phi.blocks(), [&](const BasicBlock *from) {
    return !dominators.dominates(phi.getParent(), from);
  });
  const std::optional<int64_t> guess = of(phi.getIncomingValueForBlock(*entry));
  known[&phi] = guess;
  return all_of(phi.incoming_values(), [&](const Value *value) { return of(value) == guess; })
             ? guess
             : std::nullopt;
}

} // namespace dpcxx::cpu
