// What kernels take with them to the device.
#pragma once

#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "toolchains/frontend/kernels/kernels.hpp"

namespace clang {
class Sema;
} // namespace clang

namespace dpcxx::frontend {

/// Reports each capture that would not survive a bytewise copy to a device.
void checkCaptures(clang::Sema &, llvm::ArrayRef<Kernel>);

/// Lists the kernels with the layout of every class that they hold or point to.
KernelTable tabulate(const clang::ASTContext &, llvm::ArrayRef<Kernel>);

} // namespace dpcxx::frontend
