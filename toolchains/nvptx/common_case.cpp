#include "toolchains/nvptx/common_case.hpp"

#include "runtime/include/sycl/detail/kernel_abi.hpp"
#include "toolchains/nvptx/entry_points.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstddef>
#include <map>
#include <optional>

namespace dpcxx::nvptx {

namespace {

/// A 64-bit word of a kernel's parameters: which parameter, and the offset in it.
using Word = std::pair<unsigned, int64_t>;
/// For each word, the only bits that it may have set in the common case.
using Assumptions = std::map<Word, uint64_t>;

constexpr uint64_t SmallBits = INT32_MAX, AlignedRowBits = SmallBits & ~uint64_t{3};

std::optional<Word> wordReadBy(const llvm::Instruction &instruction) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (!load || !load->getType()->isIntegerTy(64))
    return std::nullopt;
  int64_t offset = 0;
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(llvm::GetPointerBaseWithConstantOffset(
      load->getPointerOperand(), offset, load->getDataLayout()));
  if (!parameter)
    return std::nullopt;
  return Word(parameter->getArgNo(), offset);
}

bool callsBuiltin(const llvm::Value &value, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName() == name;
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

Assumptions findStrides(const llvm::Function &kernel) {
  Assumptions strides;
  for (const llvm::Instruction &product : llvm::instructions(kernel)) {
    const llvm::GetElementPtrInst *address =
        product.getOpcode() == llvm::Instruction::Mul ? addressUsing(product) : nullptr;
    if (!address)
      continue;
    const bool isLocal = callsBuiltin(*llvm::getUnderlyingObject(address), "__dpcxx_local_memory");
    for (const llvm::Value *factor : product.operand_values())
      if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(factor))
        if (const std::optional<Word> word = wordReadBy(*load); word && word->first == Closure)
          strides.try_emplace(*word, SmallBits).first->second &=
              isLocal ? AlignedRowBits : SmallBits;
  }
  return strides;
}

llvm::Value *emitCheck(llvm::IRBuilder<> &builder, const Assumptions &assumptions) {
  llvm::Function &kernel = *builder.GetInsertBlock()->getParent();
  llvm::Value *strayBits = builder.getInt64(0);
  for (const auto &[word, bits] : assumptions) {
    llvm::Value *address =
        builder.CreateInBoundsPtrAdd(kernel.getArg(word.first), builder.getInt64(word.second));
    llvm::Value *value = builder.CreateAlignedLoad(
        builder.getInt64Ty(), address, llvm::commonAlignment(llvm::Align(8), word.second));
    strayBits = builder.CreateOr(builder.CreateAnd(value, ~bits), strayBits);
  }
  return builder.CreateIsNull(strayBits);
}

/// Clears the bits that are known to be clear, which tells the optimiser so.
void applyAssumptions(llvm::BasicBlock &block, const Assumptions &assumptions) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(block)) {
    uint64_t bits = 0;
    if (const std::optional<Word> word = wordReadBy(instruction);
        word && assumptions.contains(*word))
      bits = assumptions.at(*word);
    else if (callsBuiltin(instruction, "__dpcxx_global_id"))
      bits = UINT32_MAX;
    else
      continue;
    auto *masked = llvm::BinaryOperator::CreateAnd(
        &instruction, llvm::ConstantInt::get(instruction.getType(), bits), "",
        std::next(instruction.getIterator()));
    instruction.replaceUsesWithIf(masked, [&](llvm::Use &use) { return use.getUser() != masked; });
  }
}

} // namespace

void specializeForCommonCase(llvm::Function &kernel) {
  // In a larger kernel, indexing matters less than the time to compile it twice.
  constexpr unsigned MaxInstructions = 1000;
  // The check reads the closure before the body does, so the body must not write it.
  if (!kernel.getArg(Closure)->onlyReadsMemory() || kernel.getInstructionCount() > MaxInstructions)
    return;
  Assumptions assumptions = findStrides(kernel);
  if (assumptions.empty())
    return;
  for (size_t axis = 0; axis < 3; ++axis) {
    assumptions[{Launch, offsetof(abi::LaunchInfo, range) + axis * sizeof(uint64_t)}] = SmallBits;
    assumptions[{Launch, offsetof(abi::LaunchInfo, offset) + axis * sizeof(uint64_t)}] = 0;
  }

  llvm::BasicBlock &entry = kernel.getEntryBlock();
  llvm::BasicBlock *general = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  const llvm::SmallVector<llvm::BasicBlock *> body(
      llvm::make_pointer_range(llvm::drop_begin(kernel)));
  llvm::ValueToValueMapTy copyOf;
  llvm::SmallVector<llvm::BasicBlock *> copies;
  for (llvm::BasicBlock *block : body)
    copyOf[block] = copies.emplace_back(llvm::CloneBasicBlock(block, copyOf, "", &kernel));
  llvm::remapInstructionsInBlocks(copies, copyOf);
  for (llvm::BasicBlock *copy : copies)
    applyAssumptions(*copy, assumptions);

  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  builder.CreateCondBr(emitCheck(builder, assumptions),
                       llvm::cast<llvm::BasicBlock>(copyOf[general]), general);
}

} // namespace dpcxx::nvptx
