// Finds the headers through which a file reaches its first code that no layer holds.
#pragma once

#include "toolchains/frontend/header_cache/flags.hpp"
#include "toolchains/frontend/header_cache/macro_uses.hpp"

namespace dpcxx::frontend {

/// A header that only directives come before.
struct NestedHeader {
  /// The directive that includes it, and the folder that this looks in first, if any.
  std::string directive;
  std::optional<std::string> folder;
  std::string path;
  bool isIncludedByMainFile = false;
  /// The includes that lead to it, from the main file's to `directive`.
  std::vector<SourceRange> chain;
  /// What those directives do, and the files that hold them.
  MacroUses before;
  std::vector<llvm::sys::fs::UniqueID> filesBefore;

  /// Whether the layer that `directive` makes may stand before them.
  bool canBeHoisted(const Manifest &) const;
};

/// Preprocesses the main file on top of the layers, from byte `begin` to the first token or pragma.
/// Returns the headers that are open there, outermost first, if they are included before `end`.
/// Sets `probes` to what it learnt from the file system.
std::vector<NestedHeader> findNestedHeaders(const CacheFlags &, llvm::ArrayRef<Layer>,
                                            unsigned begin, unsigned end,
                                            std::vector<Probe> &probes);

} // namespace dpcxx::frontend
