#include "toolchains/frontend/header_cache/header_cache.hpp"

#include "toolchains/frontend/header_cache/directives.hpp"
#include "toolchains/frontend/header_cache/loading.hpp"
#include "toolchains/frontend/header_cache/precompile.hpp"
#include "toolchains/frontend/session/dependencies.hpp"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {

using namespace clang;
using llvm::createStringError;

/// Where a layer lies whose includes cannot look beside it.
constexpr llvm::StringLiteral NoFolder = "/<header cache>";
constexpr llvm::StringLiteral Waiting = "new or changed headers are cached when they come again";
constexpr llvm::StringLiteral ForDiagnostics = "a diagnostic must show the real chain of includes";

std::string HeaderCacheUse::describe() const {
  if (layers == 0)
    return "header cache not used: " + reason;
  return std::string(wasFilled ? "header cache filled and used" : "header cache used") +
         (reason.empty() ? "" : ", but not for all leading includes: " + reason);
}

HeaderCache::HeaderCache(llvm::StringRef folder, llvm::ArrayRef<std::string> arguments,
                         const CompilerInvocation &invocation, std::function<void()> onSharedWork)
    : store(folder, "headers"), flags(arguments, invocation),
      onSharedWork(std::move(onSharedWork)) {
  const llvm::TimeTraceScope scope("AcquireHeaders");
  if (const char *conflict = flags.conflict()) {
    reason = conflict;
    return;
  }
  limitKey = DiskStore::keyOf(
      {"limit", flags.projectKey, invocation.getFrontendOpts().Inputs[0].getFile().str()});
  if (const auto entry = store.find(limitKey))
    llvm::to_integer(entry->bytes, limit);
  if (limit == 0) {
    reason = ForDiagnostics;
    return;
  }

  scan.emplace(flags);
  const std::string libraryReason = llvm::toString(addLibraryLayers());
  if (!libraryReason.empty())
    layers.clear();
  libraryLayers = layers.size();
  ends.resize(layers.size());
  reason = llvm::toString(addProjectLayers());
  if (layers.empty() && reason != libraryReason)
    reason = libraryReason + (reason.empty() ? "" : ", and " + reason);
}

llvm::Error HeaderCache::addLibraryLayers() {
  if (!scan->obstacle.empty())
    return createStringError(scan->obstacle);
  std::vector<MacroOption> macros = flags.invocation.getPreprocessorOpts().Macros;
  llvm::erase_if(macros, [](const auto &macro) { return !usuallyReachesLibrary(nameOf(macro)); });
  const auto isStandard = [](const Scan::Header &header) { return isStandardHeader(header.name); };
  std::vector<std::string> names;
  if (llvm::all_of(scan->systemHeaders, isStandard)) {
    // The first layer serves every such file, and the second costs little more than parsing it.
    if (llvm::Error error = addLibraryLayer(scan->syclStandardHeaders, macros, Origin::Standard))
      return error;
    for (const auto &[name, path] : scan->systemHeaders)
      if (!llvm::is_contained(scan->syclStandardHeaders, name) &&
          !layers.front().manifest.guardedPaths.contains(path))
        names.push_back(name);
    llvm::sort(names);
    names.erase(llvm::unique(names), names.end());
  } else {
    for (const Scan::Header &header : scan->systemHeaders)
      names.push_back(header.name);
  }
  names.emplace_back(SyclHeader);
  if (llvm::Error error =
          addLibraryLayer(names, macros, layers.empty() ? Origin::Mixed : Origin::Standard))
    return error;
  for (const Scan::Header &header : scan->systemHeaders)
    if (!isStandard(header) && !layers.back().manifest.guardedPaths.contains(header.path))
      return createStringError("<" + header.name + "> has no include guard");
  return llvm::Error::success();
}

/// Adds to `macros` as long as the headers turn out to mention more of the project's.
llvm::Error HeaderCache::addLibraryLayer(llvm::ArrayRef<std::string> headers,
                                         std::vector<MacroOption> &macros, Origin origin) {
  std::string directives;
  for (const std::string &header : headers)
    directives += "#include <" + header + ">\n";
  for (bool isFirstGuess = true;; isFirstGuess = false) {
    std::vector<std::string> parts = {flags.libraryKey, directives};
    for (const Layer &layer : layers)
      parts.push_back(std::to_string(layer.entry.checksum));
    for (const HeaderSearchOptions::Entry &folder : scan->libraryFolders)
      parts.push_back("I" + std::to_string(folder.Group) + folder.Path);
    for (const auto &[text, isUndefined] : macros)
      parts.push_back((isUndefined ? "U" : "D") + text);
    const std::string key = DiskStore::keyOf(parts);

    std::optional<Layer> layer = load(key);
    if (!layer && isFirstGuess && origin == Origin::Mixed) {
      noteSeen(key, {});
      return createStringError(Waiting);
    }
    if (!layer || !isFinished(*layer) || !changedPaths(layer->manifest.probes).empty()) {
      CompilerInvocation invocation = flags.forLibrary(scan->libraryFolders, macros);
      invocation.getLangOpts().PCHInstantiateTemplates = origin == Origin::Standard;
      if (llvm::Error error = build(key, invocation, NoFolder, directives).moveInto(layer))
        return error;
    }

    std::vector<MacroOption> reaching = flags.invocation.getPreprocessorOpts().Macros;
    llvm::erase_if(reaching, [&](const MacroOption &macro) {
      return !llvm::is_contained(macros, macro) &&
             !layer->manifest.mentioned.contains(nameOf(macro));
    });
    if (std::exchange(macros, reaching) != reaching)
      continue;
    if (!layer->manifest.refusal.empty())
      return createStringError(layer->manifest.refusal);
    layers.push_back(std::move(*layer));
    return checkCommutes(layers.back().manifest);
  }
}

llvm::Error HeaderCache::checkCommutes(const Manifest &library) const {
  for (const std::string &macro : scan->changedMacros)
    if (library.mentioned.contains(macro))
      return createStringError("the macro '" + macro +
                               "' is set before headers that use that name");
  for (const std::string &name : scan->testedNames)
    if (library.changedMacros.contains(name))
      return createStringError("the macro '" + name + "' is tested before headers that set it");
  if (const std::string shadow = scan->findShadow(library.includedNames); !shadow.empty())
    return createStringError(shadow);
  for (const auto &[path, contents] : flags.invocation.getPreprocessorOpts().RemappedFiles)
    for (const Probe &probe : library.probes)
      if (llvm::sys::path::filename(path) == llvm::sys::path::filename(probe.path) &&
          (path == probe.path || llvm::sys::fs::equivalent(path, probe.path)))
        return createStringError("'" + path + "' has unsaved changes");
  return llvm::Error::success();
}

/// Nobody may ever use such a layer again, so it is built only once it is asked for a second time.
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

  const llvm::StringRef sourceFolder =
      llvm::sys::path::parent_path(flags.invocation.getFrontendOpts().Inputs[0].getFile());
  std::string key =
      flags.projectKey + std::to_string(layers.empty() ? 0 : layers.back().entry.checksum);
  bool isFirstSight = false;
  for (const Segment &segment : segments) {
    if (layers.size() >= limit)
      return createStringError(ForDiagnostics);
    const llvm::StringRef folder = segment.searchesFolder ? sourceFolder : NoFolder;
    key = DiskStore::keyOf({key, folder.str(), segment.text});
    std::optional<Layer> layer = isFirstSight ? std::nullopt : load(key);
    if (!layer) {
      if (!isFirstSight || !store.contains(key))
        noteSeen(key, {});
      isFirstSight = true;
    } else if (const auto changed = changedPaths(layer->manifest.probes); !changed.empty()) {
      // A header that is being edited would be precompiled in vain after every edit.
      noteSeen(key, changed);
      isFirstSight = true;
    }
    if (isFirstSight)
      continue;
    if (!isFinished(*layer))
      if (llvm::Error error = build(key, flags.forProject(), folder, segment.text).moveInto(layer))
        return error;
    if (!layer->manifest.refusal.empty())
      return createStringError(layer->manifest.refusal);
    layers.push_back(std::move(*layer));
    ends.push_back(segment.end);
  }
  return isFirstSight ? createStringError(Waiting) : llvm::Error::success();
}

std::optional<Layer> HeaderCache::load(llvm::StringRef key) const {
  std::optional<DiskStore::Entry> entry = store.find(key);
  return entry ? Layer::decode(std::move(*entry)) : std::nullopt;
}

/// Whether it has been built or refused on top of the present layers.
bool HeaderCache::isFinished(const Layer &layer) const {
  return layer.manifest.parent == (layers.empty() ? 0 : layers.back().entry.checksum) &&
         (!layer.precompiled.empty() || !layer.manifest.refusal.empty());
}

llvm::Expected<Layer> HeaderCache::build(llvm::StringRef key, const CompilerInvocation &invocation,
                                         llvm::StringRef folder, llvm::StringRef directives) {
  llvm::Expected<Descriptor> lock = store.lock(key);
  if (!lock)
    return lock.takeError();
  if (std::optional<Layer> layer = load(key);
      layer && isFinished(*layer) && changedPaths(layer->manifest.probes).empty())
    return std::move(*layer);
  if (layers.empty() && !libraryLayers)
    onSharedWork();
  wasFilled = true;
  Manifest manifest;
  const std::string precompiled = precompile(invocation, layers, folder, directives, manifest);
  if (const auto changed = changedPaths(manifest.probes); !changed.empty())
    return createStringError("'" + changed.front() + "' changed during the build");
  std::optional<Layer> layer =
      Layer::decode(store.store(key, Layer::encode(precompiled, manifest)));
  if (!layer)
    return createStringError("a new layer cannot be read back");
  return std::move(*layer);
}

/// Leaves a layer with nothing in it, which counts as changed when one of the paths changes again.
void HeaderCache::noteSeen(llvm::StringRef key, llvm::ArrayRef<std::string> changedPaths) const {
  ProbingFileSystem files;
  for (const std::string &path : changedPaths)
    std::ignore = files.status(path);
  store.store(key, Layer::encode("", {.probes = std::move(files.probes)}));
}

std::unique_ptr<FrontendAction> HeaderCache::attach(Session &session,
                                                    std::unique_ptr<FrontendAction> pass) {
  observed = {};
  session.diagnostics().observers.emplace_back(
      std::bind_front(&HeaderCache::observe, this, std::cref(session.compiler())));
  return startFromLayers(session, layers, layers.empty() ? 0 : ends[layers.size() - 1],
                         std::move(pass));
}

/// Calls `visit` on the place of each macro and argument that a diagnostic's backtrace may show.
static void forEachSpelling(const SourceManager &sources, SourceLocation location,
                            llvm::function_ref<void(SourceLocation)> visit) {
  llvm::SetVector<SourceLocation> queue;
  queue.insert(location);
  for (size_t next = 0; next < queue.size(); ++next) {
    const SourceLocation each = queue[next];
    if (each.isFileID()) {
      visit(each);
      continue;
    }
    queue.insert(sources.getImmediateSpellingLoc(each));
    queue.insert(sources.getImmediateExpansionRange(each).getBegin());
  }
}

void HeaderCache::observe(const CompilerInstance &compiler, DiagnosticsEngine::Level level,
                          const clang::Diagnostic &diagnostic) {
  const SourceLocation location = diagnostic.getLocation();
  const bool isNote = level == DiagnosticsEngine::Note;
  if (!isNote)
    observed.isInError = level >= DiagnosticsEngine::Error;
  observed.hasDiagnostic = true;
  observed.hasError |= observed.isInError;
  const auto ruleOut = [&](size_t layer) {
    observed.usableLayers =
        std::min(observed.usableLayers, layer < libraryLayers.value_or(0) ? 0 : layer);
  };
  // Clang's complaints about a layer have no place.
  if (location.isInvalid() && observed.isInError && !isNote)
    ruleOut(0);
  // What is left of the file after its leading directives may look like a guarded header.
  if (diagnostic.getID() == diag::warn_header_guard && libraryLayers)
    observed.usableLayers = std::min(observed.usableLayers, *libraryLayers);
  if (location.isInvalid() || layers.empty())
    return;

  // A note shows no includes. Those of an error are sorted by place, which layers do not keep.
  const SourceManager &sources = compiler.getSourceManager();
  if (const SourceLocation place = sources.getFileLoc(location);
      sources.isLoadedSourceLocation(place) && (!isNote || observed.isInError))
    ruleOut(layerOf(compiler, place));
  forEachSpelling(sources, location, [&](SourceLocation place) {
    if (sources.isWrittenInCommandLineFile(place))
      ruleOut(0);
    else if (sources.isLoadedSourceLocation(place) &&
             sources.getFilename(place).contains(LayerFileName))
      ruleOut(layerOf(compiler, place));
  });
}

bool HeaderCache::confirm() {
  // Clang reads parts of the layers' headers again as it needs them.
  const auto hasChanged = [](const Layer &layer) {
    return !changedPaths(layer.manifest.probes).empty();
  };
  if (!layers.empty() && (!scan->isCurrent() || llvm::any_of(layers, hasChanged))) {
    keepLayers(0, "a file changed during the build");
    return false;
  }
  if (observed.usableLayers < layers.size()) {
    keepLayers(observed.usableLayers, ForDiagnostics);
    if (!observed.hasError)
      store.store(limitKey, std::to_string(layers.size()));
    return false;
  }
  if (limit != SIZE_MAX && !observed.hasDiagnostic)
    store.store(limitKey, "");
  return true;
}

void HeaderCache::keepLayers(size_t count, llvm::StringRef why) {
  layers.erase(layers.begin() + static_cast<ptrdiff_t>(count), layers.end());
  reason = why;
}

std::vector<const TargetTests *> HeaderCache::targetTests() const {
  std::vector<const TargetTests *> tests;
  for (const Layer &layer : layers)
    tests.push_back(&layer.manifest.targetTests);
  return tests;
}

void HeaderCache::addDependenciesTo(DependencyRecorder &recorder) const {
  for (const Layer &layer : layers)
    for (const auto &[path, isSystem] : layer.manifest.dependencies)
      recorder.add(path, isSystem);
}

} // namespace dpcxx::frontend
