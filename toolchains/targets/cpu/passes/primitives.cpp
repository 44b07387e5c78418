#include "toolchains/targets/cpu/passes/primitives.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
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
    {Primitive::Lane, "__dpcxx_sub_group_local_id"},
    {Primitive::ItemsLeft, "__dpcxx_items_left"},
    {Primitive::WorkGroupBarrier, "__dpcxx_work_group_barrier"},
    {Primitive::SubGroupBarrier, "__dpcxx_sub_group_barrier"},
    {Primitive::Exchange, "__dpcxx_item_exchange"},
    {Primitive::Votes, "__dpcxx_item_votes"},
    {Primitive::Yield, "__dpcxx_item_yield"},
    {Primitive::Assume, "__dpcxx_item_assume"},
    {Primitive::Pause, "__dpcxx_item_pause"},
    {Primitive::Step, "__dpcxx_item_step"},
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
  return primitive >= Primitive::X && primitive <= Primitive::ItemsLeft;
}

bool isSyncPoint(const Value &value) {
  return primitiveCalledBy(value) >= Primitive::WorkGroupBarrier;
}

bool isSubGroupSync(const Value &value) { return primitiveCalledBy(value) >= Primitive::Step; }

bool isBarrier(const Value &value) {
  return primitiveCalledBy(value) == Primitive::WorkGroupBarrier;
}

CallInst *callPrimitive(IRBuilderBase &builder, Primitive primitive, ArrayRef<Value *> arguments) {
  const bool isSync = primitive >= Primitive::WorkGroupBarrier;
  Type *type =
      isSync || primitive == Primitive::Assume ? builder.getVoidTy() : builder.getInt64Ty();
  if (primitive == Primitive::Group)
    type = builder.getPtrTy();
  const auto *entry = find_if(Names, [&](const auto &name) { return name.first == primitive; });
  CallInst *call = callLibrary(builder, entry->second, type, arguments);
  if (isSync) {
    call->setConvergent();
    return call;
  }
  call->setDoesNotAccessMemory();
  // Only a call that is known to return may be dropped for having no use.
  if (primitive != Primitive::Assume)
    call->addFnAttr(Attribute::WillReturn);
  if (type->isIntegerTy())
    call->addRangeRetAttr({APInt(64, 0), APInt(64, abi::CpuMaxTileSize + 1)});
  return call;
}

void replaceCalls(Function &function, Primitive primitive,
                  function_ref<Value *(IRBuilderBase &)> replacement) {
  for (Instruction &call : make_early_inc_range(instructions(function)))
    if (primitiveCalledBy(call) == primitive) {
      IRBuilder<> builder(&call);
      call.replaceAllUsesWith(builder.CreateZExtOrTrunc(replacement(builder), call.getType()));
      call.eraseFromParent();
    }
}

Error bringIntoKernels(Module &module, Primitive primitive) {
  assert(primitive == Primitive::Yield || primitive == Primitive::Step);
  if (Error error = inlineIntoKernels(
          module, [&](const Function &callee) { return primitiveOf(callee) == primitive; }))
    return error;
  for (Function &function : module)
    if (primitiveOf(function) == primitive)
      for (User *call : make_early_inc_range(function.users()))
        if (!isKernel(*cast<Instruction>(call)->getFunction()))
          cast<Instruction>(call)->eraseFromParent();
  return Error::success();
}

std::vector<CallInst *> syncPointsOf(Function &function) {
  std::vector<CallInst *> syncPoints;
  for (Instruction &instruction : instructions(function))
    if (isSyncPoint(instruction))
      syncPoints.push_back(cast<CallInst>(&instruction));
  return syncPoints;
}

bool readsOnlyX(const Function &kernel) {
  const auto reads = [&](Primitive id) {
    return any_of(instructions(kernel),
                  [=](const Instruction &call) { return primitiveCalledBy(call) == id; });
  };
  return reads(Primitive::X) && !reads(Primitive::Y) && !reads(Primitive::Z);
}

bool isYield(const Value &value) { return primitiveCalledBy(value) == Primitive::Yield; }

bool isPause(const Value &value) { return primitiveCalledBy(value) == Primitive::Pause; }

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

Value *loadGroupSize(Function &entry, size_t offset) {
  LLVMContext &context = entry.getContext();
  auto *size = cast<LoadInst>(loadGroupField(entry, Type::getInt32Ty(context), offset));
  size->setMetadata(LLVMContext::MD_range, MDBuilder(context).createRange(
                                               APInt(32, 1), APInt(32, abi::CpuMaxTileSize + 1)));
  return IRBuilder<>(size->getNextNode()).CreateZExt(size, Type::getInt64Ty(context));
}

bool isInLocalMemory(const Value *address) {
  const auto *load = dyn_cast<LoadInst>(getUnderlyingObjectAggressive(address));
  int64_t offset = 0;
  return load && isKernel(*load->getFunction()) &&
         GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                          load->getDataLayout()) ==
             load->getFunction()->getArg(2) &&
         (offset == offsetof(abi::CpuWorkGroup, localMemory) ||
          offset == offsetof(abi::CpuWorkGroup, staticLocalMemory));
}

} // namespace dpcxx::cpu
