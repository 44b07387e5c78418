// What the dpcxx program offers besides building. The promises of driver.hpp hold here too.
#pragma once

#include <dpcxx/driver.hpp>

#include <cstdint>

namespace dpcxx::driver {

/// One SARIF 2.1.0 document. A result's `properties.passes` lists the passes that gave it.
std::string toSarif(const std::vector<Diagnostic> &);

/// Writes the compile_commands.json of `buildFolder` anew into `outputFolder`, in a form that
/// clangd and clang-tidy understand: the view of `target` or, if that is empty, the host's.
/// Returns what went wrong.
std::vector<Diagnostic> writeEditorDatabase(const std::string &buildFolder,
                                            const std::string &outputFolder,
                                            const std::string &target = "");

struct ModuleScan {
  /// What clang-scan-deps would print, unless there is a `command` to run in its place.
  std::string output;
  std::vector<std::string> command;
  std::vector<Diagnostic> diagnostics;
};

/// Answers the arguments of clang-scan-deps, which build systems run on each C++20 file and which
/// does not know dpcxx's options. It may write the depfile that they name.
ModuleScan scanForModules(const std::vector<std::string> &arguments);

struct CacheUsage {
  struct Section {
    std::string name;
    std::uint64_t files = 0, bytes = 0;
  };
  /// Why the environment names no cache; if there are any, the rest is empty.
  std::vector<Diagnostic> diagnostics;
  std::string folder;
  std::uint64_t limitBytes = 0;
  std::vector<Section> sections;
};

CacheUsage cacheUsage();
/// Returns what is left.
CacheUsage clearCache();

} // namespace dpcxx::driver
