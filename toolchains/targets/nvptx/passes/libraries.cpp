#include "toolchains/targets/nvptx/passes/libraries.hpp"

#include "toolchains/device/gpu/libraries.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>

namespace dpcxx::nvptx {

static unsigned settingNamed(llvm::StringRef name, const Settings &settings) {
  return llvm::StringSwitch<unsigned>(name)
      .Case("__CUDA_ARCH", settings.capability * 10)
      .Cases({"__CUDA_FTZ", "__DPCXX_FAST_MATH"}, settings.fastMath)
      .Case("__CUDA_PREC_SQRT", !settings.fastMath && !settings.approximateSqrt)
      .Default(0);
}

llvm::Error linkLibraries(llvm::Module &module, llvm::StringRef library, llvm::StringRef libdevice,
                          const Settings &settings) {
  if (llvm::Error error = gpu::linkOwnLibrary(module, library))
    return error;
  if (llvm::Error error = gpu::linkVendorLibrary(module, libdevice, "__nv_"))
    return error;
  for (const char *reflect : {"__nvvm_reflect", "__dpcxx_nvptx_setting"})
    gpu::answerSetting(module, reflect, [&](const llvm::Instruction &call) {
      llvm::StringRef name;
      llvm::getConstantStringInfo(call.getOperand(0), name);
      return settingNamed(name, settings);
    });
  return llvm::Error::success();
}

} // namespace dpcxx::nvptx
