#include "toolchains/frontend/header_cache/prelude.hpp"

#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <llvm/ADT/STLExtras.h>

namespace dpcxx::frontend {

using clang::SourceLocation;

Prelude::Prelude(const CachedHeaders &headers, const clang::SourceManager &sources,
                 std::string &objection)
    : headers(headers), sources(sources), objection(objection),
      revealedAt(headers.entry.manifest.probes.size()) {}

void Prelude::include(SourceLocation location, clang::FileEntryRef file) {
  const std::optional<uint32_t> probe = headers.entry.probeOf(file.getUniqueID());
  if (hasEnded() || !probe || revealedAt[*probe].isValid())
    return;
  reveal(*probe, location);
  revealingIncludes.push_back(location);
  if (headers.toolchain.isSyclHeader(headers.entry.manifest.probes[*probe].path))
    end = location;
}

void Prelude::reveal(uint32_t probe, SourceLocation location) {
  if (revealedAt[probe].isValid())
    return;
  revealedAt[probe] = location;
  for (const uint32_t included : headers.entry.manifest.probes[probe].includes)
    reveal(included, location);
}

clang::OptionalFileEntryRef Prelude::fileOf(SourceLocation location) const {
  return sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(location)));
}

bool Prelude::isBefore(SourceLocation first, SourceLocation second) const {
  return sources.isBeforeInTranslationUnit(sources.getExpansionLoc(first),
                                           sources.getExpansionLoc(second));
}

bool Prelude::isCached(SourceLocation location) const {
  return location.isValid() && sources.isLoadedSourceLocation(sources.getExpansionLoc(location));
}

bool Prelude::contains(SourceLocation location) const {
  return location.isValid() && !isCached(location) && (!hasEnded() || isBefore(location, end));
}

bool Prelude::isInToolchain(SourceLocation location) const {
  const clang::OptionalFileEntryRef file = fileOf(location);
  return file && sources.isInSystemHeader(location) && headers.toolchain.owns(file->getName());
}

bool Prelude::isVisible(SourceLocation origin, SourceLocation use) const {
  // Built-in macros and declarations are in no file.
  const clang::OptionalFileEntryRef file = isCached(origin) ? fileOf(origin) : std::nullopt;
  if (!file)
    return true;
  const std::optional<uint32_t> probe = headers.entry.probeOf(file->getUniqueID());
  return probe && revealedAt[*probe].isValid() && isBefore(revealedAt[*probe], use);
}

bool Prelude::includesWithin(clang::SourceRange range) const {
  return range.isValid() && llvm::any_of(revealingIncludes, [&](SourceLocation location) {
           return isBefore(range.getBegin(), location) && isBefore(location, range.getEnd());
         });
}

void Prelude::object(SourceLocation location, const llvm::Twine &reason) {
  if (hasObjection())
    return;
  objection = reason.str();
  if (const SourceRange place = positionOf(sources, location); place.line != 0)
    objection += " (" + place.file + ":" + std::to_string(place.line) + ")";
}

} // namespace dpcxx::frontend
