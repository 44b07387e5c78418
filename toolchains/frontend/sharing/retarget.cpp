#include "toolchains/frontend/sharing/retarget.hpp"

#include "toolchains/device/device_abi.hpp"

#include <clang/Basic/TargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace dpcxx::frontend {
namespace {

using clang::ASTContext;
using clang::TargetInfo;

// Clang has no setter for these two members. An explicit instantiation may name private members
// ([temp.spec.general]), so this is standard C++, and fails to compile if Clang changes them.
void assignTarget(ASTContext &, const TargetInfo &);

template <const TargetInfo *ASTContext::*Target, bool ASTContext::*ManglesAddressSpaces>
struct TargetAccess {
  friend void assignTarget(ASTContext &context, const TargetInfo &target) {
    context.*Target = &target;
    if (context.getLangOpts().getAddressSpaceMapMangling() == clang::LangOptions::ASMM_Target)
      context.*ManglesAddressSpaces = target.useAddressSpaceMapMangling();
  }
};
template struct TargetAccess<&ASTContext::Target, &ASTContext::AddrSpaceMapMangling>;

} // namespace

TargetSwitch::TargetSwitch(ASTContext &context, const TargetInfo &target)
    : context(context), original(context.getTargetInfo()) {
  assignTarget(context, target);
}

TargetSwitch::~TargetSwitch() { assignTarget(context, original); }

void restoreCallingConvention(llvm::Module &follower, const llvm::Module &leader) {
  const llvm::CallingConv::ID from = DeviceAbi::of(leader).callingConvention(),
                              to = DeviceAbi::of(follower).callingConvention();
  if (from == to)
    return;
  for (llvm::Function &function : follower) {
    if (function.getCallingConv() == from && !function.isIntrinsic())
      function.setCallingConv(to);
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = dyn_cast<llvm::CallBase>(&instruction);
          call && call->getCallingConv() == from && !call->getIntrinsicID())
        call->setCallingConv(to);
  }
}

bool hasAssemblyOrVaArg(const llvm::Module &module) {
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = dyn_cast<llvm::CallBase>(&instruction);
          (call && call->isInlineAsm()) || isa<llvm::VAArgInst>(instruction))
        return true;
  return false;
}

} // namespace dpcxx::frontend
