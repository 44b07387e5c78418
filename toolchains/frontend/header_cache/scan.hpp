// Follows a file's directives, into the project's headers too, on its way to <sycl/sycl.hpp>.
#pragma once

#include "toolchains/frontend/header_cache/flags.hpp"
#include "toolchains/frontend/header_cache/macro_uses.hpp"
#include "toolchains/frontend/header_cache/probes.hpp"
#include "toolchains/frontend/session/session.hpp"

namespace dpcxx::frontend {

inline constexpr llvm::StringLiteral SyclHeader = "sycl/sycl.hpp";

class Scan {
public:
  /// Runs the preprocessor, which takes every system header for empty.
  explicit Scan(const CacheFlags &);

  /// Says which file of the project the library would get for one of these names, if any.
  std::string findShadow(llvm::ArrayRef<std::string> names) const;
  /// Whether the files that the scan read are as they were.
  bool isCurrent() const { return changedPaths(files->probes).empty(); }

  /// The text of the main file.
  llvm::StringRef source = "";
  /// Whether the comments that its segments leave out give no warning.
  bool hasSilentGaps = false;

  /// Empty if only the directives below and system headers come before <sycl/sycl.hpp>.
  std::string obstacle;
  MacroUses macroUses;
  /// What they include from the toolchain's folders, in order.
  struct Header {
    std::string name, path;
  };
  std::vector<Header> systemHeaders;
  /// The standard headers that <sycl/sycl.hpp> itself begins with, in its order.
  std::vector<std::string> syclStandardHeaders;
  /// The toolchain's folders, in the order in which the compile searches them.
  std::vector<clang::HeaderSearchOptions::Entry> libraryFolders;

private:
  class Action;

  llvm::IntrusiveRefCntPtr<ProbingFileSystem> files;
  std::unique_ptr<Session> session;
  std::vector<std::string> projectFolders;
};

} // namespace dpcxx::frontend
