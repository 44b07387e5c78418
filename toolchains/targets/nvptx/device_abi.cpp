#include "toolchains/device/device_abi.hpp"

#include "runtime/abi/cuda_kernel.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/FormatVariadic.h>

namespace dpcxx::nvptx {
namespace {

class NvptxAbi : public DeviceAbi {
public:
  NvptxAbi() : DeviceAbi(llvm::Triple::nvptx64) {}

  bool hasSpecializationConstants() const override { return true; }
  /// Assembly hides the default from LLVM, and ptxas folds whatever value it then finds there.
  llvm::Value *specializationConstant(llvm::IRBuilderBase &builder, uint32_t id,
                                      llvm::Constant *defaultValue) const override {
    const std::string text =
        llvm::formatv("{{\n.reg .b32 {0}{1};\nmov.b32 {0}{1}, {2};\nmov.b32 $0, {0}{1};\n}",
                      abi::ConstantRegisterPrefix, id,
                      llvm::cast<llvm::ConstantInt>(defaultValue)->getZExtValue());
    llvm::CallInst *call = builder.CreateCall(llvm::InlineAsm::get(
        llvm::FunctionType::get(builder.getInt32Ty(), false), text, "=r", false));
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    return builder.CreateTrunc(call, defaultValue->getType());
  }
};

const NvptxAbi Abi;

} // namespace
} // namespace dpcxx::nvptx
