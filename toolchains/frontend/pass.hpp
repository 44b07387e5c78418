// One pass over a source file: for the host, for a device, or for a file that is not SYCL.
#pragma once

#include "phases/graph/node.hpp"
#include "toolchains/frontend/kernels/kernel_table.hpp"

#include <memory>
#include <string>

namespace clang {
class CompilerInstance;
class CompilerInvocation;
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

struct PassOptions {
  Side side = Side::Plain;
  /// The target's name, in a device pass.
  std::string target;
  /// The most bytes that a kernel may capture; 0 for any number.
  unsigned closureLimit = 0;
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

/// Makes a compiler parse SYCL. To be called just before it parses.
void enableSycl(clang::CompilerInstance &);

/// Parses and checks the file, and fills in `result` if there is no error.
std::unique_ptr<clang::FrontendAction> createPassAction(const PassOptions &, PassResult &result);

} // namespace dpcxx::frontend
