// The options that the code generators of all targets share.
#pragma once

#include "phases/steps/fields.hpp"

namespace dpcxx::step {

/// Liberties that a code generator may take. At a link, each holds only if every file grants it.
struct Relaxations {
  bool fastMath = false, approximateDivide = false, approximateSqrt = false;
  std::optional<unsigned> inlineThreshold;

  void fields(auto &field) {
    field("fast-math", fastMath);
    field("approximate-divide", approximateDivide);
    field("approximate-sqrt", approximateSqrt);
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
