// One pass over a source file: for the host, for a device, or for a file that is not SYCL.
#pragma once

#include "toolchains/frontend/kernels/kernel_table.hpp"

#include <memory>
#include <string>

namespace clang {
class CompilerInvocation;
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

enum class Side { Plain, Host, Device };

struct PassOptions {
  Side side = Side::Plain;
  /// "spir64", "nvptx64" or "native_cpu", in a device pass.
  std::string target;
  bool emitsBitcode = true;
  bool exportsFunctions = true;
  bool allowsUnnamedKernels = true;
  bool instruments = false;
};

struct PassResult {
  std::string bitcode;
  KernelTable table;
};

/// Adds what the language of the pass needs, whatever the action.
void configureLanguage(clang::CompilerInvocation &, const PassOptions &);

/// Parses and checks the file, and fills in `result` if there is no error.
std::unique_ptr<clang::FrontendAction> createPassAction(const PassOptions &, PassResult &result);

} // namespace dpcxx::frontend
