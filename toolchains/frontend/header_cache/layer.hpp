// A layer is a precompiled header that continues the layer below it, with a manifest of all that
// Clang's format leaves out.
#pragma once

#include "support/diagnostic.hpp"
#include "support/disk_store.hpp"
#include "toolchains/frontend/header_cache/probes.hpp"
#include "toolchains/frontend/session/dependency.hpp"
#include "toolchains/frontend/sharing/target_tests.hpp"

namespace dpcxx::frontend {

struct Replayed {
  uint64_t id = 0;
  bool isForDebugInfo = false;
  void fields(auto &message) { message(id, isForDebugInfo); }
};

/// What a layer has done to declarations of the layers below, by their IDs: see amendments.hpp.
struct Amendments {
  struct Variable {
    uint64_t id = 0, type = 0;
    std::string name;
    void fields(auto &message) { message(id, type, name); }
  };
  /// Arrays that an initialiser gave a bound, and parameters that a definition states anew.
  std::vector<Variable> variables;
  /// Instances that now lie where their template is defined, not where it was first declared.
  std::vector<uint64_t> movedFunctions;
  /// The classes and static variables of a new body, in order. Kernels are named and found by them.
  std::vector<uint64_t> locals;
  /// Classes that had to be complete, which debug information then describes in full.
  std::vector<uint64_t> requiredClasses;

  void fields(auto &message) { message(variables, movedFunctions, locals, requiredClasses); }
};

/// See kept_warnings.hpp.
struct KeptWarning {
  /// Its text lacks the first line of its chain of includes.
  Diagnostic diagnostic;
  /// Where the layer's directives include the header that leads to it.
  unsigned offset = 0;
  bool showsChain = false;
  void fields(auto &message) { message(diagnostic, offset, showsChain); }
};

struct Manifest {
  /// The checksum of the layer below.
  uint64_t parent = 0;
  /// Why these headers cannot be precompiled, so that no later build tries.
  std::string refusal;
  std::vector<Probe> probes;
  std::vector<Dependency> dependencies;
  /// Headers that might otherwise go by another path than the one that first led to them.
  std::vector<std::string> spelledPaths;
  /// What a code generator must see even if nothing refers to it, in the order of the source.
  std::vector<Replayed> replayed;
  /// IDs of the private fields that nothing has used so far.
  std::vector<uint64_t> unusedFields;
  /// IDs of the lambdas that have taken a mangling number from a scope that may give more.
  std::vector<uint64_t> numberedLambdas;
  Amendments amendments;
  std::vector<KeptWarning> warnings;
  std::string warningStyle;

  /// Every identifier that the preprocessor saw, and the macros that headers set or unset.
  NameSet mentioned, changedMacros;
  bool poisonsNames = false;
  /// What `#include` and `__has_include` asked for, sorted.
  std::vector<std::string> includedNames;
  /// The headers that another `#include` would skip.
  NameSet guardedPaths;
  /// Only in device passes.
  TargetTests targetTests;

  void fields(auto &message) {
    message(parent, refusal, probes, dependencies, spelledPaths, replayed, unusedFields,
            numberedLambdas, amendments, warnings, warningStyle, mentioned, changedMacros,
            poisonsNames, includedNames, guardedPaths, targetTests);
  }
};

struct Layer {
  static std::string encode(llvm::StringRef precompiled, const Manifest &);
  static std::optional<Layer> decode(DiskStore::Entry);

  DiskStore::Entry entry;
  Manifest manifest;
  /// Empty if the headers were refused, or have only been seen so far.
  llvm::StringRef precompiled;
  /// The manifest's, as the file that uses the layer gives them.
  std::vector<Diagnostic> warnings;
};

} // namespace dpcxx::frontend
