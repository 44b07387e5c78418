#include "toolchains/targets/cpu/passes/primitives.hpp"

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
    {Primitive::Pace, "__dpcxx_item_pace"},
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

bool isMeeting(const Value &value) {
  return primitiveCalledBy(value) >= Primitive::WorkGroupBarrier;
}

CallInst *callPrimitive(IRBuilderBase &builder, Primitive primitive, ArrayRef<Value *> arguments) {
  const bool meets = primitive >= Primitive::WorkGroupBarrier;
  Type *type = meets ? builder.getVoidTy() : builder.getInt64Ty();
  if (primitive == Primitive::Group || primitive == Primitive::Frame)
    type = builder.getPtrTy();
  if (primitive == Primitive::AnyItem)
    type = builder.getInt1Ty();
  const auto *entry = find_if(Names, [&](const auto &name) { return name.first == primitive; });
  CallInst *call = callLibrary(builder, entry->second, type, arguments);
  if (!meets)
    call->setDoesNotAccessMemory();
  return call;
}

std::vector<CallInst *> meetingsOf(Function &function) {
  std::vector<CallInst *> meetings;
  for (Instruction &instruction : instructions(function))
    if (isMeeting(instruction))
      meetings.push_back(cast<CallInst>(&instruction));
  return meetings;
}

bool isYield(const CallInst *meeting) { return primitiveCalledBy(*meeting) == Primitive::Yield; }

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
