#include "toolchains/targets/cpu/passes/scheduled_points.hpp"

#include "toolchains/targets/cpu/passes/block_order.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace dpcxx::cpu {

std::vector<CallInst *> orderSyncPoints(Function &kernel) {
  const BlockOrder order(kernel);
  DenseMap<const Loop *, Primitive> syncAtEnd;
  std::vector<CallInst *> points;
  for (const unsigned position : seq(order.size() - 1)) {
    const BlockOrder::Node &node = order[position];
    if (!node.block && syncAtEnd.contains(node.loop)) {
      SmallVector<BasicBlock *> latches;
      node.loop->getLoopLatches(latches);
      IRBuilder<> builder(
          &SplitBlockPredecessors(node.loop->getHeader(), latches, ".again")->back());
      points.push_back(callPrimitive(builder, syncAtEnd.at(node.loop)));
    }
    if (!node.block)
      continue;
    for (Instruction &instruction : *node.block) {
      if (isSyncPoint(instruction))
        points.push_back(cast<CallInst>(&instruction));
      if (!isSubGroupSync(instruction))
        continue;
      const Primitive kind = std::min(primitiveCalledBy(instruction), Primitive::SubGroupBarrier);
      for (const Loop *loop = order.loops.getLoopFor(node.block); loop;
           loop = loop->getParentLoop())
        syncAtEnd[loop] = std::max(syncAtEnd[loop], kind);
    }
  }
  return points;
}

void passThroughStorage(CallInst &syncPoint, ItemStorage &storage, const ItemStates &states,
                        unsigned subGroupSize) {
  IRBuilder<> builder(&syncPoint);
  const bool isExchange = primitiveCalledBy(syncPoint) == Primitive::Exchange;
  Type *type = builder.getIntNTy(isExchange ? 32 : 8);
  Value *array = storage.addArray(type);
  builder.CreateStore(
      builder.CreateZExt(syncPoint.getArgOperand(0), type),
      builder.CreateInBoundsGEP(type, array, callPrimitive(builder, Primitive::Index)));

  builder.SetInsertPoint(syncPoint.getNextNode());
  Value *source =
      builder.CreateAnd(callPrimitive(builder, Primitive::Index), -uint64_t(subGroupSize));
  if (isExchange)
    source = builder.CreateAdd(source,
                               builder.CreateZExt(syncPoint.getArgOperand(1), source->getType()));
  const auto read = [&](Value *from, Type *element) -> Value * {
    Type *wide = isExchange ? element : FixedVectorType::get(element, subGroupSize);
    return builder.CreateAlignedLoad(wide, builder.CreateInBoundsGEP(element, from, source),
                                     syncPoint.getDataLayout().getABITypeAlign(element));
  };
  // Work-items that take no part have written nothing.
  Value *values = read(array, type);
  Value *result =
      builder.CreateSelect(builder.CreateIsNotNull(read(states.activeItems(), builder.getInt8Ty())),
                           values, Constant::getNullValue(values->getType()));
  if (!isExchange)
    result = builder.CreateZExt(
        builder.CreateBitCast(builder.CreateIsNotNull(result), builder.getIntNTy(subGroupSize)),
        builder.getInt64Ty());
  syncPoint.replaceAllUsesWith(result);
}

} // namespace dpcxx::cpu
