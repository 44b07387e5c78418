// Chooses the layers that hold system headers and <sycl/sycl.hpp>.
#include "toolchains/frontend/header_cache/directives.hpp"
#include "toolchains/frontend/header_cache/header_cache.hpp"

#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace dpcxx::frontend {

using namespace clang;
using llvm::createStringError;

llvm::Error HeaderCache::addLibraryLayers() {
  if (!scan->obstacle.empty())
    return createStringError(scan->obstacle);
  std::vector<MacroOption> macros = flags.invocation.getPreprocessorOpts().Macros;
  llvm::erase_if(macros, [](const auto &macro) { return !usuallyReachesLibrary(nameOf(macro)); });
  const auto isStandard = [](const Scan::Header &header) { return isStandardHeader(header.name); };
  // One that is not standard needs a guard, and so does nothing the second time.
  std::vector<Scan::Header> distinct;
  llvm::StringSet<> paths;
  for (const Scan::Header &header : scan->systemHeaders)
    if (isStandard(header) || paths.insert(header.path).second)
      distinct.push_back(header);
  const llvm::ArrayRef headers = distinct;
  const llvm::ArrayRef standard =
      headers.take_back(llvm::find_if_not(llvm::reverse(headers), isStandard) - headers.rbegin());
  const llvm::ArrayRef ordered = headers.drop_back(standard.size());
  const Origin origin = ordered.empty() ? Origin::Standard : Origin::Mixed;

  // The first layer serves many files, and the second costs little more than parsing it.
  std::vector<std::string> names;
  for (const Scan::Header &header : ordered)
    names.push_back(header.name);
  llvm::append_range(names, scan->syclStandardHeaders);
  if (llvm::Error error = addLibraryLayer(names, macros, origin))
    return error;
  names.clear();
  for (const auto &[name, path] : standard)
    if (!llvm::is_contained(scan->syclStandardHeaders, name) &&
        !layers.front().manifest.guardedPaths.contains(path))
      names.push_back(name);
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  names.emplace_back(SyclHeader);
  if (llvm::Error error = addLibraryLayer(names, macros, origin))
    return error;
  for (const Scan::Header &header : scan->systemHeaders)
    if (!isStandard(header) && !layers.front().manifest.guardedPaths.contains(header.path))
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
    if (!layer && isFirstGuess && origin == Origin::Mixed && layers.empty()) {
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
  if (llvm::Error error = scan->macroUses.checkCommuteWith(library))
    return error;
  if (const std::string shadow = scan->findShadow(library.includedNames); !shadow.empty())
    return createStringError(shadow);
  for (const auto &[path, contents] : flags.invocation.getPreprocessorOpts().RemappedFiles)
    for (const Probe &probe : library.probes)
      if (llvm::sys::path::filename(path) == llvm::sys::path::filename(probe.path) &&
          (path == probe.path || llvm::sys::fs::equivalent(path, probe.path)))
        return createStringError("'" + path + "' has unsaved changes");
  return llvm::Error::success();
}

} // namespace dpcxx::frontend
