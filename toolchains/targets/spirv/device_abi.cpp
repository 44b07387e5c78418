#include "toolchains/device/device_abi.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

namespace dpcxx::spirv {
namespace {

class SpirAbi : public DeviceAbi {
public:
  explicit SpirAbi(llvm::Triple::ArchType architecture) : DeviceAbi(architecture) {}

  unsigned genericAddressSpace() const override { return Generic; }
  llvm::CallingConv::ID callingConvention() const override { return llvm::CallingConv::SPIR_FUNC; }
  bool hasKnownLibrary() const override { return false; }

  bool hasSpecializationConstants() const override { return true; }
  llvm::Value *specializationConstant(llvm::IRBuilderBase &builder, uint32_t id,
                                      llvm::Constant *defaultValue) const override {
    llvm::Type *type = defaultValue->getType();
    llvm::CallInst *call = callLibrary(
        builder, type->isIntegerTy(8) ? "_Z20__spirv_SpecConstantic" : "_Z20__spirv_SpecConstantii",
        type, {builder.getInt32(id), defaultValue});
    call->getCalledFunction()->setDoesNotAccessMemory();
    call->getCalledFunction()->setWillReturn();
    return call;
  }
};

// The front end's triple, and the back end's.
const SpirAbi FrontEnd(llvm::Triple::spir64), BackEnd(llvm::Triple::spirv64);

} // namespace
} // namespace dpcxx::spirv
