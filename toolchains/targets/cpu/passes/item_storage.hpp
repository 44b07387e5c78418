// Memory for what a work-item keeps while the others run. The runtime gives each thread one block
// of it, on the heap. It holds arrays with an element for each work-item, which vector code reads
// in one go, and after them a frame for each work-item's variables.
#pragma once

#include "toolchains/targets/cpu/passes/regions.hpp"

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

class ItemStorage {
public:
  explicit ItemStorage(llvm::Function &kernel) : kernel(kernel) {}

  /// The address of a new array.
  llvm::Value *addArray(llvm::Type *element);
  /// Moves a variable from the stack to the frames.
  void addToFrames(llvm::AllocaInst &);

  /// Says which frame is the current work-item's. Nothing may be added afterwards.
  llvm::Value *selectFrame(llvm::IRBuilderBase &, llvm::Value *index);
  uint64_t frameSize() const { return llvm::alignTo(frameEnd, frameAlignment); }
  uint64_t size() const;

private:
  llvm::Value *addressAt(uint64_t offset);
  uint64_t framesOffset() const { return llvm::alignTo(arraysEnd, frameAlignment); }

  llvm::Function &kernel;
  llvm::Value *base = nullptr;
  /// Where a debugger finds the current frame.
  llvm::AllocaInst *frameVariable = nullptr;
  uint64_t arraysEnd = 0, frameEnd = 0;
  llvm::Align frameAlignment;
};

/// Recomputes or stores every value and variable that a work-item needs beyond a node or sync
/// point. Only arithmetic on ids and uniform values is recomputed, never a load. A uniform value
/// needs no storage, since the last work-item leaves the same as all others.
void keepLiveValues(llvm::Function &kernel, RegionPlan &, ItemStorage &);

} // namespace dpcxx::cpu
