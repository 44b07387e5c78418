// What devices cannot run. The check reads unoptimised generated code, so it sees exactly what
// kernels reach, skips branches that are constantly dead, and gives one answer at every -O level.
#pragma once

#include "toolchains/frontend/kernels/kernels.hpp"

#include <llvm/IR/Function.h>

namespace clang {
class CodeGenerator;
} // namespace clang

namespace dpcxx::frontend {

struct DeviceRoot {
  llvm::Function *function;
  /// Null for a SYCL_EXTERNAL function.
  const Kernel *kernel;
};

/// Reports illegal code with its call path. A function that the file does not define may come from
/// another, so it only gets `CallPathAttribute`, for the device link to report.
void checkDeviceCode(clang::ASTContext &, clang::CodeGenerator &, llvm::ArrayRef<DeviceRoot>);

bool isThrowCall(llvm::StringRef callee);
bool isVirtualTable(llvm::StringRef symbol);

} // namespace dpcxx::frontend
