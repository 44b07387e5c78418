// Versions a kernel on facts about its closure. The kernel starts by checking that some 64-bit
// words of the closure have only certain bits set, and then runs either its old body or a copy in
// which:
// - A load of such a word reads only those bits. That is the same value, because the kernel never
//   writes its closure.
// - `__dpcxx_row_offset(offset, size)`, where `size` is such a word, is the sign extension of the
//   offset's low half. That is the same value, because its magnitude is at most `size`, which is
//   below 2^31.
// All work-items have the same closure and so take the same body, which keeps barriers and shuffles
// convergent. Which words are chosen, and for which bits, is a guess that affects only speed.
#include "toolchains/targets/nvptx/passes/common_case.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/nvptx/passes/entry_points.hpp"
#include "toolchains/targets/nvptx/passes/narrow_arithmetic.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cassert>
#include <map>
#include <optional>

namespace dpcxx::nvptx {

namespace {

/// A 64-bit word of the closure, by its offset.
using Word = int64_t;
/// For each word, the only bits that it may have set in the common case.
using Assumptions = std::map<Word, uint64_t>;

constexpr uint64_t SmallBits = INT32_MAX, AlignedRowBits = SmallBits & ~uint64_t{3};
constexpr llvm::StringLiteral RowOffset = "__dpcxx_row_offset";

std::optional<Word> wordReadBy(const llvm::Value &value) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&value);
  if (!load || !load->isSimple() || !load->getType()->isIntegerTy(64))
    return std::nullopt;
  int64_t offset = 0;
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(llvm::GetPointerBaseWithConstantOffset(
      load->getPointerOperand(), offset, load->getDataLayout()));
  if (!parameter || parameter->getArgNo() != Closure)
    return std::nullopt;
  // The check reads the word even if this load never runs.
  const uint64_t size = parameter->getPassPointeeByValueCopySize(load->getDataLayout());
  if (offset < 0 || offset + sizeof(uint64_t) > size)
    return std::nullopt;
  return offset;
}

/// The first address that `index` is a term of.
const llvm::GetElementPtrInst *addressUsing(const llvm::Value &index, unsigned depth = 4) {
  for (const llvm::User *user : index.users()) {
    if (const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(user))
      return address;
    if (depth > 0 && llvm::isa<llvm::BinaryOperator>(user))
      if (const llvm::GetElementPtrInst *address = addressUsing(*user, depth - 1))
        return address;
  }
  return nullptr;
}

bool isLocal(const llvm::GetElementPtrInst &address) {
  return isCallTo(*llvm::getUnderlyingObject(&address), "__dpcxx_local_memory");
}

/// The size of the buffer, if this is a row offset whose size is a word of the closure.
std::optional<Word> sizeAround(const llvm::Instruction &instruction) {
  return isCallTo(instruction, RowOffset) ? wordReadBy(*instruction.getOperand(1)) : std::nullopt;
}

/// Local memory has 32-bit addresses anyway, and its rows are found as strides.
void unwrapLocalRows(llvm::Function &kernel) {
  for (llvm::Instruction &offset : llvm::make_early_inc_range(llvm::instructions(kernel)))
    if (isCallTo(offset, RowOffset))
      for (llvm::Use &use : llvm::make_early_inc_range(offset.uses()))
        if (auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(use.getUser());
            address && isLocal(*address))
          use = offset.getOperand(0);
}

Assumptions findAssumptions(const llvm::Function &kernel) {
  Assumptions assumptions;
  for (const llvm::Instruction &instruction : llvm::instructions(kernel)) {
    if (const std::optional<Word> size = sizeAround(instruction); size && !instruction.use_empty())
      assumptions.try_emplace(*size, SmallBits);
    const llvm::GetElementPtrInst *address =
        instruction.getOpcode() == llvm::Instruction::Mul ? addressUsing(instruction) : nullptr;
    if (!address)
      continue;
    for (const llvm::Value *factor : instruction.operand_values())
      if (const std::optional<Word> word = wordReadBy(*factor))
        assumptions.try_emplace(*word, SmallBits).first->second &=
            isLocal(*address) ? AlignedRowBits : SmallBits;
  }
  return assumptions;
}

llvm::Value *emitCheck(llvm::IRBuilder<> &builder, const Assumptions &assumptions) {
  llvm::Function &kernel = *builder.GetInsertBlock()->getParent();
  llvm::Value *strayBits = builder.getInt64(0);
  for (const auto &[word, bits] : assumptions) {
    llvm::Value *address =
        builder.CreateInBoundsPtrAdd(kernel.getArg(Closure), builder.getInt64(word));
    llvm::Value *value = builder.CreateAlignedLoad(builder.getInt64Ty(), address,
                                                   llvm::commonAlignment(llvm::Align(8), word));
    strayBits = builder.CreateOr(builder.CreateAnd(value, ~bits), strayBits);
  }
  return builder.CreateIsNull(strayBits);
}

void narrowRowOffsets(llvm::BasicBlock &block, const Assumptions &assumptions) {
  for (llvm::Instruction &offset : block)
    if (const std::optional<Word> size = sizeAround(offset); size && assumptions.contains(*size)) {
      llvm::IRBuilder<> builder(&offset);
      offset.replaceAllUsesWith(
          builder.CreateSExt(emitNarrowValue(builder, offset.getOperand(0)), offset.getType()));
    }
}

/// Reads only the bits that may be set, which tells the optimiser of the others.
void applyAssumptions(llvm::BasicBlock &block, const Assumptions &assumptions) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(block)) {
    const std::optional<Word> word = wordReadBy(instruction);
    if (!word || !assumptions.contains(*word))
      continue;
    assert((assumptions.at(*word) & ~SmallBits) == 0);
    auto &whole = llvm::cast<llvm::LoadInst>(instruction);
    llvm::IRBuilder<> builder(&whole);
    llvm::LoadInst *low = builder.CreateAlignedLoad(builder.getInt32Ty(), whole.getPointerOperand(),
                                                    whole.getAlign());
    low->setMetadata(llvm::LLVMContext::MD_range,
                     llvm::MDBuilder(block.getContext())
                         .createRange(llvm::APInt(32, 0), llvm::APInt::getSignedMinValue(32)));
    whole.replaceAllUsesWith(
        builder.CreateZExt(builder.CreateAnd(low, assumptions.at(*word)), whole.getType()));
    whole.eraseFromParent();
  }
}

} // namespace

void specializeForCommonCase(llvm::Function &kernel) {
  // In a larger kernel, indexing matters less than the time to compile it twice.
  constexpr unsigned MaxInstructions = 1000;
  if (!kernel.getArg(Closure)->onlyReadsMemory() || kernel.getInstructionCount() > MaxInstructions)
    return;
  unwrapLocalRows(kernel);
  const Assumptions assumptions = findAssumptions(kernel);
  if (assumptions.empty())
    return;

  llvm::BasicBlock &entry = kernel.getEntryBlock();
  // Variables stay in the first block, where they have a fixed place on the stack.
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::drop_begin(entry)))
    if (auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        variable && variable->isStaticAlloca() &&
        entry.getFirstNonPHIOrDbgOrAlloca()->comesBefore(variable))
      variable->moveBefore(entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::BasicBlock *general = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  const llvm::SmallVector<llvm::BasicBlock *> body(
      llvm::make_pointer_range(llvm::drop_begin(kernel)));
  llvm::ValueToValueMapTy copyOf;
  llvm::SmallVector<llvm::BasicBlock *> copies;
  for (llvm::BasicBlock *block : body)
    copyOf[block] = copies.emplace_back(llvm::CloneBasicBlock(block, copyOf, "", &kernel));
  llvm::remapInstructionsInBlocks(copies, copyOf);
  for (llvm::BasicBlock *copy : copies)
    narrowRowOffsets(*copy, assumptions);
  for (llvm::BasicBlock *copy : copies)
    applyAssumptions(*copy, assumptions);

  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  builder.CreateCondBr(emitCheck(builder, assumptions),
                       llvm::cast<llvm::BasicBlock>(copyOf[general]), general);
}

} // namespace dpcxx::nvptx
