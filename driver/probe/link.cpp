#include "driver/options/response_files.hpp"
#include "driver/probe/clang_driver.hpp"
#include "driver/probe/oneapi_libraries.hpp"
#include "driver/probe/probe.hpp"
#include "phases/planning/planner.hpp"
#include "phases/planning/target.hpp"
#include "wrapper/link_inputs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

#include <set>

namespace dpcxx {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// The user's part of the linker's command lies between this and the device images.
constexpr const char *StartOfInputs = "<start-of-inputs>.o";

/// Whether lld and GNU ld are known to agree on a word that is passed straight to the linker.
static bool isPortable(StringRef word) {
  constexpr llvm::StringLiteral Prefixes[] = {"rpath",
                                              "soname",
                                              "as-needed",
                                              "no-as-needed",
                                              "whole-archive",
                                              "no-whole-archive",
                                              "start-group",
                                              "end-group",
                                              "Bstatic",
                                              "Bdynamic",
                                              "export-dynamic",
                                              "no-undefined",
                                              "dependency-file",
                                              "build-id",
                                              "enable-new-dtags",
                                              "disable-new-dtags",
                                              "L",
                                              "l"};
  if (!word.starts_with("-"))
    return !word.starts_with("@");
  return llvm::any_of(Prefixes,
                      [&](StringRef prefix) { return word.ltrim('-').starts_with(prefix); });
}

/// lld takes half the time of GNU ld, so it links unless the flags choose a linker or rely on one.
static bool prefersLld(const Arguments &flags) {
  if (!fs::can_execute(llvmProgramFolder() + "/ld.lld"))
    return false;
  bool portable = true, optimizesAtLinkTime = false;
  for (const auto [index, text] : llvm::enumerate(flags)) {
    StringRef flag = text;
    if (flag.starts_with("-fuse-ld=") || flag.starts_with("--ld-path=") || flag.starts_with("-B"))
      return false;
    optimizesAtLinkTime |= flag.starts_with("-flto");
    if (flag.consume_front("-Wl,"))
      portable &= llvm::all_of(llvm::split(flag, ','), isPortable);
    else if (index > 0 && flags[index - 1] == "-Xlinker")
      portable &= isPortable(flag);
    else
      portable &= !flag.starts_with("-T") && flag != "-z";
  }
  return portable || optimizesAtLinkTime;
}

static Arguments driverArguments(const Request &request, const Prefix &prefix) {
  Arguments arguments = {"-Qunused-arguments", "-o", linkOutputOf(request), StartOfInputs};
  for (const ClangArgument &argument : request.clangArguments) {
    if (argument.sides != Sides::DeviceOnly && argument.words != Arguments{"-c"})
      llvm::append_range(arguments, argument.words);
    if (!argument.input)
      continue;
    const Input &input = request.inputs[*argument.input];
    if (input.kind == Input::Kind::Linkable)
      llvm::append_values(arguments, "-Xlinker", input.path);
    else if (input.isCompiled() && input.kind != Input::Kind::SyclHeader &&
             input.kind != Input::Kind::PlainHeader)
      arguments.push_back(placeholder::object(*argument.input));
  }
  arguments.push_back(placeholder::DeviceImages);
  if (request.sycl && request.linkRuntime && !request.partialLink)
    llvm::append_values(arguments, "-L" + prefix.compatibilityLibraries(),
                        prefix.libraries() + "/libdpcxx-rt.so", "-Xlinker", "-rpath", "-Xlinker",
                        prefix.libraries());
  if (request.sycl && !request.partialLink)
    llvm::append_range(arguments, libraryLinkArguments(request, prefix));
  if (prefersLld(clangFlags(request, Sides::HostOnly)))
    llvm::append_values(arguments, "-fuse-ld=lld", "--ld-path=" + llvmProgramFolder() + "/ld.lld");
  return arguments;
}

/// The value of an option that may be joined or separate, in a short or a long form.
static std::optional<std::string> valueOf(const Arguments &words, size_t &index,
                                          StringRef shortForm, StringRef longForm) {
  StringRef word = words[index];
  if (word == shortForm || word == longForm)
    return index + 1 < words.size() ? std::optional(words[++index]) : std::nullopt;
  if (word.consume_front((longForm + "=").str()) || word.consume_front(shortForm))
    return word.str();
  return std::nullopt;
}

static std::string findLibrary(const std::string &name, const Arguments &folders,
                               bool allowShared) {
  for (const std::string &folder : folders) {
    const std::string base =
        folder + (name.starts_with(':') ? "/" + name.substr(1) : "/lib" + name);
    for (const std::string &path : name.starts_with(':') ? Arguments{base}
                                   : allowShared         ? Arguments{base + ".so", base + ".a"}
                                                         : Arguments{base + ".a"})
      if (fs::is_regular_file(path))
        return path;
  }
  return "";
}

/// The files that the user's part of the command gives the linker, however they are named.
static Arguments userInputs(const Arguments &words) {
  Arguments folders, paths;
  for (size_t index = 0; index < words.size(); ++index)
    if (const auto folder = valueOf(words, index, "-L", "--library-path"))
      folders.push_back(*folder);

  const llvm::StringSet<> takesValue = {"-o",
                                        "-Map",
                                        "--Map",
                                        "-T",
                                        "--script",
                                        "-R",
                                        "--just-symbols",
                                        "-soname",
                                        "--soname",
                                        "-h",
                                        "-rpath",
                                        "--rpath",
                                        "-rpath-link",
                                        "--version-script",
                                        "--dynamic-list",
                                        "--dependency-file",
                                        "--out-implib",
                                        "--exclude-libs",
                                        "-L",
                                        "-z",
                                        "-u",
                                        "-e"};
  std::vector<bool> allowShared = {true};
  const size_t start = llvm::find(words, StartOfInputs) - words.begin();
  for (size_t index = start + 1; index < words.size() && words[index] != placeholder::DeviceImages;
       ++index) {
    const StringRef word = words[index];
    if (takesValue.contains(word))
      ++index;
    else if (llvm::is_contained({"-Bstatic", "-dn", "-static", "-non_shared"}, word))
      allowShared.back() = false;
    else if (llvm::is_contained({"-Bdynamic", "-dy", "-call_shared"}, word))
      allowShared.back() = true;
    else if (word == "--push-state")
      allowShared.push_back(allowShared.back());
    else if (word == "--pop-state" && allowShared.size() > 1)
      allowShared.pop_back();
    else if (const auto name = valueOf(words, index, "-l", "--library"))
      paths.push_back(findLibrary(*name, folders, allowShared.back()));
    else if (!word.starts_with("-"))
      paths.push_back(word.str());
  }
  return paths;
}

static llvm::Error findFatInputs(const Arguments &paths, llvm::ArrayRef<const Target *> targets,
                                 std::vector<FatInput> &fatInputs) {
  std::set<fs::UniqueID> seen;
  std::vector<std::pair<std::string, DeviceCodeSummary>> summaries;
  std::set<std::string> finishedUnits;
  for (const std::string &path : paths) {
    fs::file_status status;
    if (fs::status(path, status) || !fs::is_regular_file(status) ||
        !seen.insert(status.getUniqueID()).second)
      continue;
    llvm::Expected<DeviceCodeSummary> summary = summarizeDeviceCode(path);
    if (!summary)
      return summary.takeError();
    // Whether an archive's images are drawn in is known only after the trial link.
    if (!summary->isArchive)
      finishedUnits.insert(summary->finishedUnits.begin(), summary->finishedUnits.end());
    summaries.emplace_back(path, std::move(*summary));
  }
  for (const auto &[path, summary] : summaries) {
    FatInput input{path, summary.isArchive, {}};
    for (const DeviceCodeSummary::Unit &unit : summary.units) {
      if (finishedUnits.contains(unit.id))
        continue;
      const auto target = llvm::expectedToOptional(findTarget(targets, unit.target));
      if (!target)
        return llvm::createStringError("'" + path + "' holds code for the unknown target '" +
                                       unit.target + "'; a newer dpcxx may have built it");
      input.units.push_back({{*target, unit.architecture}, unit.linkArguments, unit.member});
    }
    if (!input.units.empty())
      fatInputs.push_back(std::move(input));
  }
  return llvm::Error::success();
}

llvm::Error probeLink(const Request &request, const Prefix &prefix, Installation &installation,
                      std::vector<Diagnostic> &warnings) {
  Arguments &command = installation.linkCommand;
  if (llvm::Error error =
          clangCommand(driverArguments(request, prefix), warnings).moveInto(command))
    return error;
  if (const auto output = llvm::find(command, "-o"); output != command.end())
    command.erase(output, output + 2);
  if (request.sycl && request.mode >= Mode::DeviceLink) {
    if (llvm::Error error = expandResponseFiles(command).moveInto(command))
      return error;
    if (llvm::Error error =
            findFatInputs(userInputs(command), request.knownTargets, installation.fatInputs))
      return error;
  }
  llvm::erase(command, StartOfInputs);
  return llvm::Error::success();
}

} // namespace dpcxx
