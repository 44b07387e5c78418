// Memory for what a gang keeps while the others run. The runtime gives each thread one block of it,
// on the heap. It holds arrays with an element for each work-item, through which those that run
// lane by lane talk to each other, and after them a frame for each gang.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

/// Says that the variable keeps nothing across a sync point.
void markAsScratch(llvm::AllocaInst &);

class ItemStorage {
public:
  explicit ItemStorage(llvm::Function &kernel) : kernel(kernel) {}

  /// The address of a new array.
  llvm::Value *addArray(llvm::Type *element);

  /// Finds the variables that may be live at a sync point, each of which ends its block. This must
  /// see the control flow of one gang.
  void findLiveVariables();
  /// From here on, the frame is that of the gang with this number.
  void selectFrame(llvm::IRBuilderBase &, llvm::Value *number);
  /// The address of a new place in the frame.
  llvm::Value *addToFrame(llvm::IRBuilderBase &, llvm::Type *);

  /// Moves those variables to the frames, and all values that cross a sync point. The kernel must
  /// have its loops by now, so that these are the values that no longer dominate their uses.
  /// Nothing may be added afterwards.
  void finish();

  uint64_t frameSize() const { return llvm::alignTo(frameEnd, frameAlignment); }
  uint64_t size() const;

private:
  llvm::Value *addressAt(uint64_t offset);
  uint64_t allocate(uint64_t size, llvm::Align);
  uint64_t framesOffset() const { return llvm::alignTo(arraysEnd, frameAlignment); }
  void moveToFrame(llvm::AllocaInst &);
  void keepValues();

  llvm::Function &kernel;
  llvm::Value *base = nullptr, *frameNumber = nullptr;
  /// Stands for the frame's address until its size is known.
  llvm::Instruction *frame = nullptr;
  /// Where a debugger finds the current frame.
  llvm::AllocaInst *frameVariable = nullptr;
  std::vector<llvm::AllocaInst *> liveVariables;
  uint64_t arraysEnd = 0, frameEnd = 0;
  llvm::Align frameAlignment;
};

} // namespace dpcxx::cpu
