// The part of image_tools.hpp that gives `__dpcxx_local_allocate` its memory.
#include "runtime/include/sycl/detail/builtins.hpp"
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/MapVector.h>

namespace dpcxx {

namespace {
/// One piece of local memory, which is large and aligned enough for all its calls.
struct Block {
  llvm::SmallVector<llvm::CallInst *> calls;
  uint64_t size = 0;
  llvm::Align alignment;
};
} // namespace

static uint64_t argumentOf(const llvm::CallInst &call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

llvm::Error lowerLocalAllocations(
    llvm::Module &module,
    llvm::function_ref<llvm::Value *(llvm::CallInst &, uint64_t size, llvm::Align)> allocate) {
  constexpr llvm::StringLiteral Builtin = "__dpcxx_local_allocate";
  auto calls = exposeBuiltinCalls(module, Builtin, [](const llvm::CallInst &call) {
    return llvm::all_of(call.args(), llvm::IsaPred<llvm::ConstantInt>);
  });
  if (!calls)
    return calls.takeError();

  llvm::MapVector<std::pair<llvm::Value *, uint64_t>, Block> blocks;
  for (llvm::CallInst *call : *calls) {
    const uint64_t alignment = argumentOf(*call, 1), name = argumentOf(*call, 2);
    if (!llvm::isPowerOf2_64(alignment))
      return llvm::createStringError("the alignment of local memory must be a power of two");
    llvm::Value *owner = call;
    if (name != static_cast<uint64_t>(builtin::LocalBlock::Own))
      owner = call->getFunction();
    Block &block = blocks[{owner, name}];
    block.calls.push_back(call);
    block.size = std::max(block.size, argumentOf(*call, 0));
    block.alignment = std::max(block.alignment, llvm::Align(alignment));
  }

  for (const Block &block : llvm::make_second_range(blocks)) {
    // `allocate` may compute the address at this call, which must then come before the others.
    llvm::CallInst &first = *block.calls.front();
    const auto start = first.getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    if (start != first.getIterator())
      first.moveBefore(start);
    first.dropLocation();
    llvm::Value *memory = allocate(first, block.size, block.alignment);
    memory = llvm::IRBuilder<>(&first).CreatePointerBitCastOrAddrSpaceCast(memory, first.getType());
    for (llvm::CallInst *call : block.calls) {
      call->replaceAllUsesWith(memory);
      call->eraseFromParent();
    }
  }
  eraseIfUnused(module.getFunction(Builtin));
  return llvm::Error::success();
}

} // namespace dpcxx
