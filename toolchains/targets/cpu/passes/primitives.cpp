#include "toolchains/targets/cpu/passes/primitives.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr std::pair<Primitive, StringLiteral> Names[] = {
    {Primitive::Group, "__dpcxx_item_group"},
    {Primitive::SubGroupSize, "__dpcxx_sub_group_max_size"},
    {Primitive::X, "__dpcxx_item_x"},
    {Primitive::Y, "__dpcxx_item_y"},
    {Primitive::Z, "__dpcxx_item_z"},
    {Primitive::Index, "__dpcxx_item_index"},
    {Primitive::Frame, "__dpcxx_item_frame"},
    {Primitive::WorkGroupBarrier, "__dpcxx_work_group_barrier"},
    {Primitive::SubGroupBarrier, "__dpcxx_sub_group_barrier"},
    {Primitive::Exchange, "__dpcxx_item_exchange"},
    {Primitive::Votes, "__dpcxx_item_votes"},
    {Primitive::Yield, "__dpcxx_item_yield"},
    {Primitive::OptionalBarrier, "__dpcxx_item_optional_barrier"},
    {Primitive::AnyItem, "__dpcxx_item_any"},
};

Primitive primitiveOf(const Function &function) {
  if (function.isDeclaration() && !function.isIntrinsic())
    for (const auto &[primitive, name] : Names)
      if (function.getName() == name)
        return primitive;
  return Primitive::None;
}

Primitive primitiveCalledBy(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee ? primitiveOf(*callee) : Primitive::None;
}

bool isIdentity(const Value &value) {
  const Primitive primitive = primitiveCalledBy(value);
  return primitive >= Primitive::X && primitive <= Primitive::Frame;
}

bool isSyncPoint(const Value &value) {
  return primitiveCalledBy(value) >= Primitive::WorkGroupBarrier;
}

CallInst *callPrimitive(IRBuilderBase &builder, Primitive primitive, ArrayRef<Value *> arguments) {
  const bool isSync = primitive >= Primitive::WorkGroupBarrier;
  Type *type = isSync ? builder.getVoidTy() : builder.getInt64Ty();
  if (primitive == Primitive::Group || primitive == Primitive::Frame)
    type = builder.getPtrTy();
  if (primitive == Primitive::AnyItem)
    type = builder.getInt1Ty();
  const auto *entry = find_if(Names, [&](const auto &name) { return name.first == primitive; });
  CallInst *call = callLibrary(builder, entry->second, type, arguments);
  if (!isSync)
    call->setDoesNotAccessMemory();
  return call;
}

std::vector<CallInst *> syncPointsOf(Function &function) {
  std::vector<CallInst *> syncPoints;
  for (Instruction &instruction : instructions(function))
    if (isSyncPoint(instruction))
      syncPoints.push_back(cast<CallInst>(&instruction));
  return syncPoints;
}

bool isYield(const Value &value) { return primitiveCalledBy(value) == Primitive::Yield; }

uint64_t roomToAlign(Align alignment) {
  return alignment > abi::CpuMemoryAlignment ? alignment.value() : 0;
}

Value *alignInBlock(IRBuilderBase &builder, Value *address, Align alignment) {
  const uint64_t room = roomToAlign(alignment);
  if (room == 0)
    return address;
  return builder.CreateIntrinsic(
      address->getType(), Intrinsic::ptrmask,
      {builder.CreateInBoundsPtrAdd(address, builder.getInt64(room)), builder.getInt64(-room)});
}

Value *loadGroupField(Function &entry, Type *type, size_t offset) {
  BasicBlock &block = entry.getEntryBlock();
  IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  return builder.CreateLoad(
      type, builder.CreateInBoundsPtrAdd(entry.getArg(2), builder.getInt64(offset)));
}

std::optional<size_t> groupFieldLoadedBy(const Value &value) {
  const auto *load = dyn_cast<LoadInst>(&value);
  int64_t offset = 0;
  if (load &&
      GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) ==
          load->getFunction()->getArg(2))
    return offset;
  return std::nullopt;
}

} // namespace dpcxx::cpu
