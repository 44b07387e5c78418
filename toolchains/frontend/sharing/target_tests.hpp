// Everything by which some source text may have told targets apart. The record names no target, so
// a precompiled header can keep it for builds with any targets.
#pragma once

#include "toolchains/frontend/name_set.hpp"

#include <string>

namespace dpcxx::frontend {

struct TargetTests {
  /// Every identifier that was lexed. A macro of another target acts only where its name is.
  NameSet mentioned;
  /// The macros that were expanded, tested, undefined or defined again.
  NameSet usedMacros;
  /// Such as `__has_builtin(name)`.
  std::vector<std::string> queries;
  /// Whether `_Atomic` was used, whose types not every target pads.
  bool hasAtomicTypes = false;

  void add(const TargetTests &other) {
    llvm::append_range(mentioned.hashes, other.mentioned.hashes);
    llvm::append_range(usedMacros.hashes, other.usedMacros.hashes);
    llvm::append_range(queries, other.queries);
    hasAtomicTypes |= other.hasAtomicTypes;
    mentioned.sort();
    usedMacros.sort();
  }

  void fields(auto &message) { message(mentioned, usedMacros, queries, hasAtomicTypes); }
};

} // namespace dpcxx::frontend
