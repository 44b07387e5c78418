#include "toolchains/frontend/header_cache/header_cache.hpp"

#include "toolchains/frontend/header_cache/kept_warnings.hpp"
#include "toolchains/frontend/header_cache/later_declarations.hpp"
#include "toolchains/frontend/header_cache/loading.hpp"
#include "toolchains/frontend/header_cache/precompile.hpp"
#include "toolchains/frontend/session/dependencies.hpp"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/FrontendAction.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {

using namespace clang;
using llvm::createStringError;

std::string HeaderCacheUse::describe() const {
  if (layers == 0)
    return "header cache not used: " + reason;
  return std::string(wasFilled ? "header cache filled and used" : "header cache used") +
         (reason.empty() ? "" : ", but not for all leading includes: " + reason) +
         (instancesReason.empty() ? ""
                                  : "; their templates are instantiated anew: " + instancesReason);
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
  instancesReason = llvm::toString(addInstanceLayer());
}

std::optional<Layer> HeaderCache::load(llvm::StringRef key) const {
  std::optional<DiskStore::Entry> entry = store.find(key);
  return entry ? Layer::decode(std::move(*entry)) : std::nullopt;
}

/// Whether it has been built or refused on top of the present layers.
bool HeaderCache::isFinished(const Layer &layer) const {
  return layer.manifest.parent == (layers.empty() ? 0 : layers.back().entry.checksum) &&
         (!layer.precompiled.empty() || !layer.manifest.refusal.empty()) &&
         (layer.manifest.warnings.empty() ||
          layer.manifest.warningStyle == styleOf(flags.invocation.getDiagnosticOpts()));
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
  // Library layers serve any warning flags, and instances come in another order.
  const bool keepsWarnings = libraryLayers && !directives.empty() && flags.mayRepeatWarnings();
  const std::string precompiled =
      precompile(invocation, layers, folder, directives, keepsWarnings, manifest);
  if (const auto changed = changedPaths(manifest.probes); !changed.empty())
    return createStringError("'" + changed.front() + "' changed during the build");
  std::optional<Layer> layer =
      Layer::decode(store.store(key, Layer::encode(precompiled, manifest)));
  if (!layer)
    return createStringError("a new layer cannot be read back");
  lastBuilt = layer->entry.checksum;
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
  for (const Layer &layer : layers)
    session.diagnostics().repeat(layer.warnings);
  session.diagnostics().observers.emplace_back(
      std::bind_front(&HeaderCache::observe, this, std::cref(session.compiler())));
  if (!obstacleKey.empty())
    pass = checkLaterDeclarations(layers.back().manifest.mentioned, observed.laterDeclaration,
                                  std::move(pass));
  return startFromLayers(session, layers, layers.empty() ? 0 : ends[layers.size() - 1],
                         std::move(pass));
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
  if (diagnostic.getID() == diag::err_specialization_after_instantiation && !obstacleKey.empty())
    observed.laterDeclaration = "the file specialises one of them";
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
  for (const SourceLocation place : spellingsOf(sources, location))
    if (sources.isWrittenInCommandLineFile(place))
      ruleOut(0);
    else if (sources.isLoadedSourceLocation(place) &&
             sources.getFilename(place).contains(LayerFileName))
      ruleOut(layerOf(compiler, place));
}

bool HeaderCache::confirm() {
  // Clang reads parts of the layers' headers again as it needs them.
  const auto hasChanged = [](llvm::ArrayRef<Probe> probes) {
    return !changedPaths(probes).empty();
  };
  if (!layers.empty() && (!scan->isCurrent() || llvm::any_of(ways, hasChanged) ||
                          llvm::any_of(layers, [&](const Layer &layer) {
                            return hasChanged(layer.manifest.probes);
                          }))) {
    keepLayers(0, "a file changed during the build");
    return false;
  }
  if (!observed.laterDeclaration.empty()) {
    instancesReason = observed.laterDeclaration;
    store.store(std::exchange(obstacleKey, ""), instancesReason);
    layers.pop_back();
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
  obstacleKey.clear();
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
