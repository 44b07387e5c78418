#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace dpcxx::nvptx {

struct Settings {
  /// Such as "sm_90a", and 90.
  std::string architecture;
  unsigned capability = 0;
  bool fastMath = false, approximateDivide = false, approximateSqrt = false;
};

/// The code generator for an image from post-link. It emits the oldest PTX version that the
/// architecture and the image allow, which the most drivers accept.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(llvm::Module &,
                                                                   const Settings &);

} // namespace dpcxx::nvptx
