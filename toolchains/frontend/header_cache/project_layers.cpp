// Chooses the layers that hold the project's own headers. Nobody may ever use such a layer again,
// so it is built only once it is asked for a second time.
#include "toolchains/frontend/header_cache/directives.hpp"
#include "toolchains/frontend/header_cache/header_cache.hpp"
#include "toolchains/frontend/header_cache/kept_warnings.hpp"
#include "toolchains/frontend/header_cache/nested_headers.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx::frontend {

using llvm::createStringError;

/// Finding each costs a run of the preprocessor.
constexpr unsigned MostNestedLayers = 3;

llvm::Error HeaderCache::addProjectLayers() {
  const auto isInLibrary = [&](llvm::StringRef name) {
    return llvm::any_of(layers, [&](const Layer &layer) {
      return name == "CL/sycl.hpp" || llvm::binary_search(layer.manifest.includedNames, name);
    });
  };
  const std::vector<Segment> segments =
      splitPreamble(scan->source, flags.invocation.getLangOpts(), isInLibrary);
  if (segments.empty())
    return llvm::Error::success();
  if (const char *conflict = flags.projectConflict())
    return createStringError(conflict);
  if (!scan->hasSilentGaps)
    return createStringError("a comment among them gives a warning");

  // `key` covers every layer so far, and `sight` only the segments, which are the same in every
  // build of the file.
  std::string key =
      flags.projectKey + std::to_string(layers.empty() ? 0 : layers.back().entry.checksum);
  std::string sight = key;
  bool isFirstSight = false;
  unsigned nested = 0;
  for (const Segment &segment : segments) {
    const std::string folder = folderOf(segment);
    const auto keyAbove = [&](const std::string &below) {
      return DiskStore::keyOf({below, folder, segment.text});
    };
    sight = keyAbove(sight);
    const bool wasSeen = store.contains(sight);
    if (!wasSeen)
      noteSeen(sight, {});
    if (isFirstSight)
      continue;

    const auto find = [&]() -> std::optional<Layer> {
      if (!store.contains(keyAbove(key)) && wasSeen)
        noteSeen(keyAbove(key), {});
      return wasSeen ? loadUnchanged(keyAbove(key)) : std::nullopt;
    };
    std::optional<Layer> layer = find();
    bool isWanted = layer.has_value();
    while (!(layer && isFinished(*layer)) && nested < MostNestedLayers && layers.size() < limit &&
           addNestedLayer(key, segment)) {
      ++nested;
      layer = find();
      isWanted &= layer.has_value();
    }
    if (layers.size() >= limit)
      return createStringError(ForDiagnostics);
    isFirstSight = !isWanted;
    if (isFirstSight)
      continue;

    key = keyAbove(key);
    if (!isFinished(*layer))
      if (llvm::Error error = build(key, flags.forProject(), folder, segment.text).moveInto(layer))
        return error;
    if (!layer->manifest.refusal.empty())
      return createStringError(layer->manifest.refusal);
    for (const KeptWarning &warning : layer->manifest.warnings) {
      const SourceRange include{
          flags.invocation.getFrontendOpts().Inputs[0].getFile().str(),
          lineInSource(scan->source, flags.invocation.getLangOpts(), segment, warning.offset)};
      layer->warnings.push_back(repeated(warning, include));
    }
    layers.push_back(std::move(*layer));
    ends.push_back(segment.end);
  }
  return isFirstSight ? createStringError(Waiting) : llvm::Error::success();
}

std::string HeaderCache::folderOf(const Segment &segment) const {
  const llvm::StringRef source = flags.invocation.getFrontendOpts().Inputs[0].getFile();
  return segment.searchesFolder ? llvm::sys::path::parent_path(source).str() : NoFolder.str();
}

/// Takes the outermost of the headers that lead to the segment's first code, if it has come before.
bool HeaderCache::addNestedLayer(std::string &key, const Segment &segment) {
  const unsigned begin = ends.empty() ? 0 : ends.back();
  std::vector<Probe> probes;
  for (const NestedHeader &header : findNestedHeaders(flags, layers, begin, segment.end, probes)) {
    const std::string folder = header.folder.value_or(NoFolder.str());
    if (header.isIncludedByMainFile && header.directive == segment.text)
      continue;
    const std::string above = DiskStore::keyOf({key, folder, header.directive});
    std::optional<Layer> layer = loadUnchanged(above);
    if (!layer)
      continue;
    if (!isFinished(*layer) &&
        llvm::errorToBool(
            build(above, flags.forProject(), folder, header.directive).moveInto(layer)))
      return false;
    // The headers inside it would most likely be built in vain as well.
    if (!layer->manifest.refusal.empty() || !header.canBeHoisted(layer->manifest))
      return false;
    for (const KeptWarning &warning : layer->manifest.warnings)
      layer->warnings.push_back(repeated(warning, header.chain));
    layers.push_back(std::move(*layer));
    ends.push_back(begin);
    ways.push_back(std::move(probes));
    key = above;
    return true;
  }
  return false;
}

llvm::Error HeaderCache::addInstanceLayer() {
  if (layers.size() == libraryLayers || layers.size() >= limit)
    return llvm::Error::success();
  const uint64_t below = layers.back().entry.checksum;
  const std::string key = DiskStore::keyOf({"instances", flags.projectKey, std::to_string(below)});
  const std::string fileKey = DiskStore::keyOf({key, limitKey});
  if (const auto obstacle = store.find(fileKey))
    return createStringError(obstacle->bytes);
  std::optional<Layer> layer = loadUnchanged(key);
  // While more layers are to come, this one may never be the last again.
  if (!layer && (below != lastBuilt || !reason.empty()))
    return llvm::Error::success();
  if (!layer || !isFinished(*layer)) {
    clang::CompilerInvocation invocation = flags.forProject();
    invocation.getLangOpts().PCHInstantiateTemplates = true;
    if (llvm::Error error = build(key, invocation, NoFolder, "").moveInto(layer))
      return error;
  }
  if (!layer->manifest.refusal.empty())
    return createStringError(layer->manifest.refusal);
  layers.push_back(std::move(*layer));
  ends.push_back(ends.back());
  obstacleKey = fileKey;
  return llvm::Error::success();
}

/// A header that is being edited would be precompiled in vain after every edit, so a layer whose
/// files have changed counts as seen for the first time.
std::optional<Layer> HeaderCache::loadUnchanged(llvm::StringRef key) const {
  std::optional<Layer> layer = load(key);
  const auto changed = layer ? changedPaths(layer->manifest.probes) : std::vector<std::string>();
  if (layer && changed.empty())
    return layer;
  noteSeen(key, changed);
  return std::nullopt;
}

} // namespace dpcxx::frontend
