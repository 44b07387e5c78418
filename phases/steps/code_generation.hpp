// The options that the code generators of all targets share.
#pragma once

#include "phases/steps/fields.hpp"

namespace dpcxx::step {

/// Liberties that a code generator may take. At a link, each holds only if every file grants it.
struct Relaxations {
  bool fastMath = false, approximateDivide = false, approximateSqrt = false;
  /// Floating-point atomics may flush denormals, and need work only in the device's own memory.
  bool unsafeFloatAtomics = false;
  std::optional<unsigned> inlineThreshold;

  /// Takes -f[no-]offload-fp32-prec-div and -sqrt, and ignores any other option.
  void readPrecision(llvm::StringRef spelling) {
    if (spelling.ends_with("offload-fp32-prec-div"))
      approximateDivide = spelling.starts_with("-fno-");
    else if (spelling.ends_with("offload-fp32-prec-sqrt"))
      approximateSqrt = spelling.starts_with("-fno-");
  }

  void fields(auto &field) {
    field("fast-math", fastMath);
    field("approximate-divide", approximateDivide);
    field("approximate-sqrt", approximateSqrt);
    field("unsafe-float-atomics", unsafeFloatAtomics);
    field("inline-threshold", inlineThreshold);
  }
};

struct CodeGeneration {
  /// The target's device library.
  InstalledFile library;
  Relaxations relaxations;
  /// The input is one file's module, and the result is to be linked later.
  bool relocatable = false;
  /// Such as -print-after=PASS.
  Arguments llvmOptions;

  void fields(auto &field) {
    field("library", library);
    relaxations.fields(field);
    field("relocatable", relocatable);
    field("mllvm", llvmOptions);
  }
};

} // namespace dpcxx::step
