#include "driver/probe/probe.hpp"

#include "driver/run/cache.hpp"
#include "phases/planning/target.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

#include <dlfcn.h>
#include <link.h>

namespace dpcxx {

Prefix Prefix::find() {
  // A program's own entry in the list of loaded objects has no name.
  Dl_info ignored;
  link_map *object = nullptr;
  dladdr1(reinterpret_cast<void *>(&Prefix::find), &ignored, reinterpret_cast<void **>(&object),
          RTLD_DL_LINKMAP);
  llvm::SmallString<128> file;
  std::ignore =
      llvm::sys::fs::real_path(object && *object->l_name ? object->l_name : "/proc/self/exe", file);
  return {llvm::sys::path::parent_path(llvm::sys::path::parent_path(file)).str()};
}

static llvm::Error checkInputs(const Request &request, std::vector<Diagnostic> &warnings) {
  llvm::Error errors = llvm::Error::success();
  for (const Input &input : request.inputs) {
    if (input.path != "-" && !request.unsavedFiles.contains(input.path) &&
        !llvm::sys::fs::exists(input.path))
      errors = llvm::joinErrors(
          std::move(errors),
          llvm::createStringError("no such file or directory: '" + input.path + "'"));
    else if (!input.isCompiled() && request.mode < Mode::DeviceLink)
      warnings.push_back(
          {.severity = Severity::Warning,
           .message = input.path + ": linker input unused, since nothing is linked"});
  }
  return errors;
}

static std::string hostTripleOf(const Installation &installation) {
  for (const auto &[index, facts] : installation.sources)
    if (const auto triple = llvm::find(facts.host, "-triple"); triple != facts.host.end())
      return triple[1];
  return llvm::sys::getDefaultTargetTriple();
}

/// Asks only the targets that the build has code for.
static void probeTargets(const Request &request, Installation &installation) {
  const auto probe = [&](const Target *target) {
    if (!installation.targetFacts.contains(target))
      installation.targetFacts[target] = target->probe(request);
  };
  for (const BoundTarget &bound : request.targets)
    probe(bound.target);
  for (const Input &input : request.inputs)
    if (input.kind == Input::Kind::DeviceModule)
      probe(input.target);
  for (const FatInput &input : installation.fatInputs)
    for (const FatInput::Unit &unit : input.units)
      probe(unit.target.target);
}

llvm::Expected<Installation> probe(const Request &request, const Prefix &prefix,
                                   std::vector<Diagnostic> &warnings) {
  if (llvm::Error error = checkInputs(request, warnings))
    return error;
  Installation installation{.driver = prefix.driver(),
                            .deviceLibraryFolder = prefix.deviceLibraries()};
  for (const auto [index, input] : llvm::enumerate(request.inputs)) {
    // Clang passes over assembly in the modes that end before it.
    if (!input.isCompiled() || (input.language == "assembler" && request.mode < Mode::Object))
      continue;
    if (llvm::Error error =
            probeSource(request, input, prefix, warnings).moveInto(installation.sources[index]))
      return error;
  }
  installation.hostTriple = hostTripleOf(installation);

  const bool finishesObjects =
      request.sycl && !request.relocatableDeviceCode && request.mode == Mode::Object;
  if (request.mode >= Mode::DeviceLink || finishesObjects)
    if (llvm::Error error = probeLink(request, prefix, installation, warnings))
      return error;
  if (!request.sycl)
    return installation;

  probeTargets(request, installation);
  llvm::Expected<Cache> cache = Cache::fromEnvironment();
  if (!cache)
    return cache.takeError();
  if (cache->open().empty())
    installation.headerCacheFolder = cache->folder;
  if (cache->reuse == Cache::Reuse::All)
    installation.objectCacheFolder = installation.headerCacheFolder;
  return installation;
}

} // namespace dpcxx
