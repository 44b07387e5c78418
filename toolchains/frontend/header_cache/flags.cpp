#include "toolchains/frontend/header_cache/flags.hpp"

#include "support/c_strings.hpp"
#include "support/disk_store.hpp"
#include "support/file_identity.hpp"

#include <clang/Basic/Version.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Options/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace dpcxx::frontend {

using namespace clang;
using namespace clang::options;
namespace fs = llvm::sys::fs;

/// To be raised when the layout of entries or the way that they are built changes.
constexpr llvm::StringLiteral EntryFormat = "10";

/// These name the source or an output, or act only after parsing. Any other is part of a key.
constexpr ID OutputOptions[] = {OPT_INPUT,
                                OPT_remap_file,
                                OPT_v,
                                OPT_o,
                                OPT_mllvm,
                                OPT_dumpdir,
                                OPT_main_file_name,
                                OPT_ferror_limit,
                                OPT_fcolor_diagnostics,
                                OPT_fmessage_length_EQ,
                                OPT_debug_info_kind_EQ,
                                OPT_dwarf_version_EQ,
                                OPT_debugger_tuning_EQ,
                                OPT_dwarf_debug_flags,
                                OPT_record_command_line,
                                OPT_split_dwarf_file,
                                OPT_split_dwarf_output,
                                OPT_fdebug_compilation_dir_EQ,
                                OPT_fcoverage_compilation_dir_EQ,
                                OPT_fdebug_prefix_map_EQ,
                                OPT_fcoverage_prefix_map_EQ,
                                OPT_opt_record_file,
                                OPT_stack_usage_file,
                                OPT_object_file_name_EQ,
                                OPT_diagnostic_serialized_file,
                                OPT_frandom_seed_EQ,
                                OPT_ftime_trace_EQ,
                                OPT_ftime_trace_granularity_EQ};

/// `forLibrary` replaces what these set.
constexpr ID ProjectOptions[] = {OPT_D,
                                 OPT_U,
                                 OPT_I,
                                 OPT_isystem,
                                 OPT_iquote,
                                 OPT_idirafter,
                                 OPT_c_isystem,
                                 OPT_cxx_isystem,
                                 OPT_objc_isystem,
                                 OPT_objcxx_isystem,
                                 OPT_include,
                                 OPT_W_Group,
                                 OPT_R_Group,
                                 OPT_w};

llvm::StringRef nameOf(const MacroOption &macro) {
  return llvm::StringRef(macro.first).take_front(macro.first.find_first_of("=("));
}

bool usuallyReachesLibrary(llvm::StringRef macro) {
  return llvm::is_contained({"NDEBUG", "SYCL_LANGUAGE_VERSION", "SYCL_EXTERNAL"}, macro) ||
         macro.starts_with("__SYCL_") || macro.starts_with("_GLIBCXX_") ||
         macro.starts_with("_LIBCPP_") || (macro.starts_with("_") && macro.ends_with("_SOURCE"));
}

/// A rebuilt Clang may keep its version and still write precompiled headers differently.
static std::vector<std::string> compilerIdentity() {
  fs::file_status status;
  std::ignore = fs::status(libraryOf(reinterpret_cast<void *>(&getClangFullVersion)), status);
  return {EntryFormat.str(), getClangFullVersion(), std::to_string(status.getSize()),
          std::to_string(status.getLastModificationTime().time_since_epoch().count())};
}

CacheFlags::CacheFlags(llvm::ArrayRef<std::string> arguments, const CompilerInvocation &invocation)
    : invocation(invocation) {
  const std::vector<const char *> pointers = cStringsOf(arguments);
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList parsed = getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount, llvm::opt::Visibility(CC1Option));
  usesClangModules = parsed.hasArg(OPT_fmodules, OPT_fmodule_file, OPT_fmodule_map_file);
  for (const llvm::opt::Arg *folder :
       parsed.filtered(OPT_internal_isystem, OPT_internal_externc_isystem))
    toolchainFolders.emplace_back(folder->getValue());
  const auto mayRenameLibrary = [&](llvm::StringRef map) {
    const llvm::StringRef old = map.split('=').first;
    return llvm::any_of(toolchainFolders, [&](llvm::StringRef folder) {
      return folder.starts_with(old) || old.starts_with(folder);
    });
  };

  std::vector<std::string> library = compilerIdentity(), project = library;
  llvm::SmallString<128> workingFolder;
  std::ignore = fs::current_path(workingFolder);
  project.emplace_back(workingFolder);
  project.emplace_back(mayRepeatWarnings() ? "repeats warnings" : "silent");
  for (const llvm::opt::Arg *argument : parsed) {
    const auto matches = [&](ID option) { return argument->getOption().matches(option); };
    if (llvm::any_of(OutputOptions, matches) || argument->getSpelling().starts_with("-coverage-"))
      continue;
    llvm::opt::ArgStringList rendered;
    argument->render(parsed, rendered);
    llvm::append_range(project, rendered);
    if (llvm::none_of(ProjectOptions, matches) &&
        (!matches(OPT_fmacro_prefix_map_EQ) || mayRenameLibrary(argument->getValue())))
      llvm::append_range(library, rendered);
  }
  projectKey = DiskStore::keyOf(project);
  libraryKey = DiskStore::keyOf(library);
}

/// Clang repeats the macros that a precompiled header lacks, but takes `F` and `F(x)` for two, and
/// so may change their order.
static bool isRespelled(llvm::ArrayRef<MacroOption> macros) {
  return llvm::any_of(macros, [&](const MacroOption &macro) {
    return llvm::StringRef(macro.first).split('=').first.contains('(') &&
           llvm::count_if(macros, [&](const MacroOption &other) {
             return nameOf(other) == nameOf(macro) && other != macro;
           }) != 0;
  });
}

const char *CacheFlags::conflict() const {
  const PreprocessorOptions &preprocessor = invocation.getPreprocessorOpts();
  const DependencyOutputOptions &listing = invocation.getDependencyOutputOpts();
  const FrontendInputFile &input = invocation.getFrontendOpts().Inputs[0];
  const DiagnosticOptions &diagnostics = invocation.getDiagnosticOpts();
  if (input.getKind().isPreprocessed() || input.getKind().getLanguage() != Language::CXX)
    return "the input is not C++ source";
  if (bool isPipe = false; !fs::is_other(input.getFile(), isPipe) && isPipe)
    return "the input can be read only once";
  if (!preprocessor.ImplicitPCHInclude.empty())
    return "the build has a precompiled header of its own";
  if (usesClangModules)
    return "the build uses modules";
  if (!invocation.getFrontendOpts().Plugins.empty())
    return "a plug-in might look at the headers";
  if (listing.ShowHeaderIncludes || !listing.OutputFile.empty() ||
      !listing.HeaderIncludeOutputFile.empty() || invocation.getCodeGenOpts().MacroDebugInfo ||
      invocation.getCodeGenOpts().hasMaybeUnusedDebugInfo() || diagnostics.ShowNoteIncludeStack)
    return "an option lists what the headers include or define";
  if (invocation.getLangOpts().EmitAllDecls || invocation.getCodeGenOpts().KeepStaticConsts ||
      invocation.getCodeGenOpts().KeepPersistentStorageVariables)
    return "an option generates code for all that the headers define";
  if (llvm::any_of(diagnostics.Warnings, [](llvm::StringRef warning) {
        return warning == "system-headers" || warning == "error=system-headers";
      }))
    return "-Wsystem-headers asks for the headers' own warnings";
  if (diagnostics.VerifyDiagnostics)
    return "-verify reads the headers' comments and diagnostics";
  if (isRespelled(preprocessor.Macros))
    return "options set a macro with parameters in two ways";
  if (!invocation.getHeaderSearchOpts().VFSOverlayFiles.empty() ||
      !invocation.getFileSystemOpts().WorkingDir.empty())
    return "an option redirects files";
  if (!preprocessor.MacroIncludes.empty() || !invocation.getLangOpts().RandstructSeed.empty() ||
      !diagnostics.DiagnosticSuppressionMappingsFile.empty())
    return "an option names a file that affects the headers";
  if (llvm::any_of(toolchainFolders, [](auto &path) { return llvm::sys::path::is_relative(path); }))
    return "a folder of the toolchain has a relative path";
  return nullptr;
}

const char *CacheFlags::projectConflict() const {
  if (invocation.getCodeGenOpts().CoverageMapping)
    return "coverage is mapped for the project's headers";
  const llvm::StringRef source = invocation.getFrontendOpts().Inputs[0].getFile();
  if (llvm::any_of(invocation.getPreprocessorOpts().RemappedFiles,
                   [&](const auto &map) { return map.first != source; }))
    return "a header has unsaved changes";
  return nullptr;
}

bool CacheFlags::mayRepeatWarnings() const {
  const DiagnosticOptions &options = invocation.getDiagnosticOpts();
  const bool hasUsualChains =
      options.ShowLocation && options.ShowPresumedLoc && !options.AbsolutePath;
  // Clang writes these files itself, from the diagnostics that it gives.
  return hasUsualChains && options.DiagnosticSerializationFile.empty() &&
         options.DiagnosticLogFile.empty();
}

CompilerInvocation CacheFlags::forScan() const {
  CompilerInvocation flags(invocation);
  flags.getHeaderSearchOpts().Verbose = false;
  flags.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  flags.getDiagnosticOpts().DiagnosticLogFile.clear();
  return flags;
}

CompilerInvocation CacheFlags::forProject() const {
  CompilerInvocation flags = forScan();
  flags.getPreprocessorOpts().clearRemappedFiles();
  flags.getLangOpts().PCHInstantiateTemplates = false;
  // These would leave the layer's code and types to an object of its own.
  flags.getLangOpts().ModulesCodegen = flags.getLangOpts().ModulesDebugInfo = false;
  return flags;
}

CompilerInvocation CacheFlags::forLibrary(llvm::ArrayRef<HeaderSearchOptions::Entry> folders,
                                          llvm::ArrayRef<MacroOption> macros) const {
  CompilerInvocation flags = forProject();
  flags.getHeaderSearchOpts().UserEntries = folders;
  flags.getPreprocessorOpts().Macros = macros;
  flags.getPreprocessorOpts().Includes.clear();
  // What is silent now is silent under any project's warning flags.
  flags.getDiagnosticOpts() = {};
  flags.getDiagnosticOpts().Warnings = {"everything"};
  return flags;
}

} // namespace dpcxx::frontend
