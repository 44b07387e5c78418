// Which cached headers a file would have seen at each place before its <sycl/sycl.hpp>.
#pragma once

#include "toolchains/frontend/header_cache/header_cache.hpp"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/Twine.h>

namespace dpcxx::frontend {

class Prelude {
public:
  Prelude(const CachedHeaders &, const clang::SourceManager &, std::string &objection);

  /// Notes an `#include`, whether or not the preprocessor skips the file.
  void include(clang::SourceLocation, clang::FileEntryRef);

  bool hasEnded() const { return end.isValid(); }
  bool contains(clang::SourceLocation) const;
  bool isCached(clang::SourceLocation) const;
  /// Standard headers may be included in any order, so what they do needs few checks.
  bool isInToolchain(clang::SourceLocation) const;
  /// Whether what is defined at `origin` would be known at `use` without the cache.
  bool isVisible(clang::SourceLocation origin, clang::SourceLocation use) const;
  /// Whether the project includes a cached header for the first time inside the range.
  bool includesWithin(clang::SourceRange) const;

  /// Keeps the first objection.
  void object(clang::SourceLocation, const llvm::Twine &reason);
  bool hasObjection() const { return !objection.empty(); }

  const CachedHeaders &headers;

private:
  clang::OptionalFileEntryRef fileOf(clang::SourceLocation) const;
  bool isBefore(clang::SourceLocation, clang::SourceLocation) const;
  void reveal(uint32_t probe, clang::SourceLocation);

  const clang::SourceManager &sources;
  std::string &objection;
  /// For each probe of the entry, the `#include` that first leads to it.
  std::vector<clang::SourceLocation> revealedAt;
  std::vector<clang::SourceLocation> revealingIncludes;
  clang::SourceLocation end;
};

} // namespace dpcxx::frontend
