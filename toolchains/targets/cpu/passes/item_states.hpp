// The kernel's side of `abi::CpuSchedule`: where each work-item of a scheduled region has stopped.
#pragma once

#include "toolchains/targets/cpu/passes/item_storage.hpp"

namespace dpcxx::cpu {

class ItemStates {
public:
  ItemStates(llvm::Function &kernel, ItemStorage &);

  llvm::ConstantInt *point(size_t number) const;

  /// Makes a schedule in which all work-items are ready at point 0.
  llvm::Value *start(llvm::IRBuilderBase &, llvm::Value *itemCount,
                     unsigned yieldingSubGroupSize) const;
  /// Asks the runtime at which point the active work-items go on.
  llvm::Value *nextRound(llvm::IRBuilderBase &, llvm::Value *schedule) const;
  void stopAt(llvm::CallInst &syncPoint, llvm::Value *index, llvm::Value *nextPoint) const;
  void finishAt(llvm::Instruction &, llvm::Value *index) const;

  /// A byte for each work-item.
  llvm::Value *activeItems() const { return active; }

private:
  llvm::Function &kernel;
  llvm::IntegerType *pointType;
  llvm::Value *points, *statuses, *active;
};

} // namespace dpcxx::cpu
