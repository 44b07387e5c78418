// -fsycl-instrument-device-code: the ITT annotations that profilers follow work-items by.
#pragma once

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace dpcxx {

/// Annotates kernels, barriers, group functions and atomics. It knows group functions by name, so
/// it runs after the kernel records are set and before anything is inlined.
llvm::Error instrumentDeviceCode(llvm::Module &);

} // namespace dpcxx
