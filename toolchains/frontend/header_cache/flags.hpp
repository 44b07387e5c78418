// Which of a compile's flags a layer is built with and known by.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>

#include <string>
#include <vector>

namespace dpcxx::frontend {

/// A -D or -U option: its text, and whether it undefines.
using MacroOption = std::pair<std::string, bool>;
llvm::StringRef nameOf(const MacroOption &);

/// Whether the libraries are known to look at this macro. Only a first guess.
bool usuallyReachesLibrary(llvm::StringRef macro);

class CacheFlags {
public:
  CacheFlags(llvm::ArrayRef<std::string> arguments, const clang::CompilerInvocation &);

  /// Why no layer can serve the compile, or null.
  const char *conflict() const;
  /// Why no layer of the project's own headers can, or null.
  const char *projectConflict() const;
  /// Whether a warning that is repeated as text reaches all who read it, and reads the same.
  bool mayRepeatWarnings() const;

  /// The compile's flags, for a run that prints and writes nothing.
  clang::CompilerInvocation forScan() const;
  /// The same for another source.
  clang::CompilerInvocation forProject() const;
  /// The same without the project's folders, warnings and forced includes, and with these macros.
  clang::CompilerInvocation forLibrary(llvm::ArrayRef<clang::HeaderSearchOptions::Entry> folders,
                                       llvm::ArrayRef<MacroOption>) const;

  const clang::CompilerInvocation &invocation;
  /// The folders of dpcxx, Clang, and the C and C++ libraries.
  std::vector<std::string> toolchainFolders;
  /// Each covers Clang's version and the flags that `forProject` and `forLibrary` keep.
  std::string projectKey, libraryKey;

private:
  bool usesClangModules = false;
};

} // namespace dpcxx::frontend
