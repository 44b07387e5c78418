// One pass over a source file: for the host, for a device, or for a file that is not SYCL.
#pragma once

#include "phases/graph/node.hpp"
#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "toolchains/frontend/sharing/target_tests.hpp"

#include <memory>
#include <string>

namespace clang {
class CompilerInstance;
class CompilerInvocation;
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

class TestRecorder;

/// A target that a device pass generates code for too, unless the file tells the two apart.
struct Follower {
  std::string target;
  unsigned closureLimit = 0;
  std::shared_ptr<clang::CompilerInvocation> invocation;
};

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
  std::vector<Follower> followers;
  /// Those of the precompiled headers that the pass starts from.
  std::vector<const TargetTests *> earlierTests;
};

struct PassCode {
  std::string bitcode;
  KernelTable table;
  void fields(auto &message) { message(bitcode, table); }
};

struct FollowerResult {
  /// Why it needs a parse of its own. If empty, the pass's diagnostics are the follower's too.
  std::string obstacle;
  PassCode code;
  void fields(auto &message) { message(obstacle, code); }
};

struct PassResult {
  PassCode code;
  /// One for each follower, even after an error, unless the pass never began to parse.
  std::vector<FollowerResult> followers;
};

/// Adds what the language of the pass needs, whatever the action.
void configureLanguage(clang::CompilerInvocation &, const PassOptions &);

/// Makes a compiler parse SYCL. To be called just before it parses. In a device pass, the result
/// lives as long as the preprocessor; otherwise it is null.
const TestRecorder *enableSycl(clang::CompilerInstance &);

/// Parses and checks the file, and fills in `result` if there is no error.
std::unique_ptr<clang::FrontendAction> createPassAction(const PassOptions &, PassResult &result);

} // namespace dpcxx::frontend
