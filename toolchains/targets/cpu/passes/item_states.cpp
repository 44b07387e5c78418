#include "toolchains/targets/cpu/passes/item_states.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

using namespace llvm;

namespace dpcxx::cpu {

using Status = abi::CpuItemStatus;
using Schedule = abi::CpuSchedule;

ItemStates::ItemStates(Function &kernel, ItemStorage &storage)
    : kernel(kernel), pointType(Type::getIntNTy(kernel.getContext(), 8 * sizeof(abi::CpuPoint))),
      points(storage.addArray(pointType)),
      statuses(storage.addArray(Type::getInt8Ty(kernel.getContext()))),
      active(storage.addArray(Type::getInt8Ty(kernel.getContext()))) {}

ConstantInt *ItemStates::point(size_t number) const {
  assert(number <= abi::CpuNoPoint);
  return ConstantInt::get(pointType, number);
}

Value *ItemStates::start(IRBuilderBase &builder, Value *itemCount,
                         unsigned yieldingSubGroupSize) const {
  builder.CreateMemSet(points, builder.getInt8(0),
                       builder.CreateMul(itemCount, builder.getInt64(sizeof(abi::CpuPoint))),
                       Align::Of<abi::CpuPoint>());
  builder.CreateMemSet(statuses, builder.getInt8(to_underlying(Status::Ready)), itemCount,
                       Align(1));
  // Those who fill up the last sub-group never take part.
  builder.CreateMemSet(builder.CreateInBoundsPtrAdd(active, itemCount), builder.getInt8(0),
                       abi::CpuMaxSubGroupSize, Align(1));
  AllocaInst *schedule = IRBuilder<>(&kernel.getEntryBlock().front())
                             .CreateAlloca(ArrayType::get(builder.getInt8Ty(), sizeof(Schedule)));
  schedule->setAlignment(Align::Of<Schedule>());
  const std::pair<size_t, Value *> fields[] = {
      {offsetof(Schedule, points), points},
      {offsetof(Schedule, statuses), statuses},
      {offsetof(Schedule, active), active},
      {offsetof(Schedule, begin), builder.getInt32(0)},
      {offsetof(Schedule, end), builder.CreateTrunc(itemCount, builder.getInt32Ty())},
      {offsetof(Schedule, yieldingSubGroupSize), builder.getInt32(yieldingSubGroupSize)},
      {offsetof(Schedule, turn), builder.getInt32(0)},
      {offsetof(Schedule, turnsHeldUp), builder.getInt32(0)}};
  for (const auto &[offset, value] : fields)
    builder.CreateStore(value, builder.CreateInBoundsPtrAdd(schedule, builder.getInt64(offset)));
  return schedule;
}

Value *ItemStates::nextRound(IRBuilderBase &builder, Value *schedule) const {
  Type *pointer = builder.getPtrTy();
  return builder.CreateCall(FunctionType::get(pointType, {pointer}, false),
                            loadGroupField(kernel, pointer, offsetof(abi::CpuWorkGroup, schedule)),
                            {schedule});
}

static void setStatus(IRBuilderBase &builder, Value *statuses, Value *index, Status status) {
  builder.CreateStore(builder.getInt8(to_underlying(status)),
                      builder.CreateInBoundsPtrAdd(statuses, index));
}

void ItemStates::stopAt(CallInst &syncPoint, Value *index, Value *nextPoint) const {
  const Status status = isBarrier(syncPoint)                              ? Status::AtBarrier
                        : isYield(syncPoint)                              ? Status::Yielded
                        : primitiveCalledBy(syncPoint) == Primitive::Step ? Status::Stepping
                                                                          : Status::Ready;
  IRBuilder<> builder(&syncPoint);
  builder.CreateStore(nextPoint, builder.CreateInBoundsGEP(pointType, points, index));
  setStatus(builder, statuses, index, status);
}

void ItemStates::finishAt(Instruction &position, Value *index) const {
  IRBuilder<> builder(&position);
  setStatus(builder, statuses, index, Status::Done);
}

} // namespace dpcxx::cpu
