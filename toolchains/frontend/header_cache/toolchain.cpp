#include "toolchains/frontend/header_cache/toolchain.hpp"

#include "support/digest.hpp"
#include "toolchains/frontend/header_cache/entry.hpp"

#include <clang/Basic/Version.h>
#include <clang/Options/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

#include <dlfcn.h>

namespace dpcxx::frontend {

using namespace clang::options;

/// To be raised when the layout of entries or the way that they are built changes.
constexpr llvm::StringLiteral EntryFormat = "1";

/// Macros and folders are checked against each entry instead.
constexpr ID ProjectOptions[] = {
    OPT_INPUT,        OPT_x,       OPT_D,         OPT_U,          OPT_I,
    OPT_isystem,      OPT_iquote,  OPT_idirafter, OPT_c_isystem,  OPT_cxx_isystem,
    OPT_objc_isystem, OPT_include, OPT_imacros,   OPT_remap_file, OPT_objcxx_isystem};

/// These leave the syntax tree as it is.
constexpr ID OutputOptions[] = {OPT_W_Group,
                                OPT_R_Group,
                                OPT_w,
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

HeaderToolchain::HeaderToolchain(llvm::ArrayRef<std::string> compileArguments) {
  std::vector<const char *> pointers;
  for (const std::string &argument : compileArguments)
    pointers.push_back(argument.c_str());
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount, llvm::opt::Visibility(CC1Option));
  for (const llvm::opt::Arg *folder :
       parsed.filtered(OPT_internal_isystem, OPT_internal_externc_isystem))
    folders.emplace_back(folder->getValue());
  const auto mayRenameHeaders = [&](llvm::StringRef map) {
    const llvm::StringRef old = map.split('=').first;
    return llvm::any_of(folders, [&](llvm::StringRef folder) {
      return folder.starts_with(old) || old.starts_with(folder);
    });
  };
  for (const llvm::opt::Arg *argument : parsed) {
    const auto matches = [&](ID option) { return argument->getOption().matches(option); };
    if (llvm::any_of(ProjectOptions, matches) || llvm::any_of(OutputOptions, matches) ||
        argument->getSpelling().starts_with("-coverage-"))
      continue;
    if (matches(OPT_fmacro_prefix_map_EQ) && !mayRenameHeaders(argument->getValue()))
      continue;
    llvm::opt::ArgStringList rendered;
    argument->render(parsed, rendered);
    llvm::append_range(arguments, rendered);
  }
  arguments.insert(arguments.end(), {"-x", "c++"});
}

bool HeaderToolchain::owns(llvm::StringRef path) const {
  return llvm::any_of(folders, [&](const std::string &folder) {
    return path.starts_with(folder) && path.drop_front(folder.size()).starts_with("/");
  });
}

bool HeaderToolchain::isSyclHeader(llvm::StringRef path) const {
  return path.consume_back("/sycl/sycl.hpp") && llvm::is_contained(folders, path);
}

std::string HeaderToolchain::key() const {
  // A rebuilt Clang may keep its version and still write precompiled headers differently.
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&clang::getClangFullVersion), &library);
  const Probe clang = Probe::of(library.dli_fname ? library.dli_fname : "");
  std::vector<std::string> parts = arguments;
  parts.insert(parts.end(), {EntryFormat.str(), clang::getClangFullVersion(),
                             std::to_string(clang.size), std::to_string(clang.modificationTime)});
  return digest(llvm::join(parts, llvm::StringRef("", 1)));
}

bool isLibrarySetting(llvm::StringRef macro) {
  return macro.starts_with("_") &&
         (macro.ends_with("_SOURCE") || macro == "_FILE_OFFSET_BITS" || macro == "_TIME_BITS" ||
          macro.starts_with("__STDC_WANT_") || macro.starts_with("_LIBCPP_ENABLE_") ||
          macro == "_LIBCPP_HARDENING_MODE" || macro == "_GLIBCXX_DEBUG" ||
          macro == "_GLIBCXX_ASSERTIONS" || macro == "_GLIBCXX_PARALLEL" ||
          macro == "_GLIBCXX_USE_CXX11_ABI" || macro == "_GLIBCXX_SANITIZE_VECTOR");
}

} // namespace dpcxx::frontend
