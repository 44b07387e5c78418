#include "toolchains/targets/nvptx/passes/rewrites.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx::nvptx {

template <typename Call> static std::vector<Call *> allOf(llvm::Module &module) {
  std::vector<Call *> calls;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<Call>(&instruction))
        calls.push_back(call);
  return calls;
}

void widenStructureCopies(llvm::Module &module) {
  constexpr uint64_t MaxWidth = 16, MaxPieces = 16;
  for (llvm::MemTransferInst *copy : allOf<llvm::MemTransferInst>(module)) {
    const auto *length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
    if (!length || copy->isVolatile())
      continue;
    const uint64_t width = llvm::MinAlign(length->getZExtValue() | MaxWidth,
                                          copy->getSourceAlign().valueOrOne().value() |
                                              copy->getDestAlign().valueOrOne().value());
    if (length->getZExtValue() > MaxPieces * width)
      continue;
    llvm::IRBuilder<> builder(copy);
    const auto piece = [&](llvm::Value *base, uint64_t index) {
      return builder.CreateInBoundsPtrAdd(base, builder.getInt64(index * width));
    };
    llvm::Type *type = builder.getIntNTy(8 * width);
    if (width == MaxWidth)
      type = llvm::FixedVectorType::get(builder.getInt32Ty(), 4);
    llvm::SmallVector<llvm::Value *> values;
    while (values.size() < length->getZExtValue() / width)
      values.push_back(builder.CreateAlignedLoad(type, piece(copy->getRawSource(), values.size()),
                                                 llvm::Align(width)));
    for (const auto [index, value] : llvm::enumerate(values))
      builder.CreateAlignedStore(value, piece(copy->getRawDest(), index), llvm::Align(width));
    copy->eraseFromParent();
  }
}

static std::string withKnownLengths(std::string format) {
  for (size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #0123456789.*", at + 1);
    if (at == std::string::npos)
      break;
    if (llvm::StringRef("zjt").contains(format[at]))
      format[at] = 'l';
    else if (format.compare(at, 2, "hh") == 0)
      format.erase(at, 1);
  }
  return format;
}

void simplifyFormatLengths(llvm::Module &module) {
  for (llvm::CallInst *call : allOf<llvm::CallInst>(module)) {
    const llvm::StringRef callee = call->getCalledOperand()->getName();
    llvm::StringRef format;
    if ((callee != "vprintf" && callee != "printf") ||
        !llvm::getConstantStringInfo(call->getArgOperand(0)->stripPointerCasts(), format))
      continue;
    if (const std::string known = withKnownLengths(format.str()); known != format)
      call->setArgOperand(0, llvm::IRBuilder<>(call).CreateGlobalString(known, "format"));
  }
}

} // namespace dpcxx::nvptx
