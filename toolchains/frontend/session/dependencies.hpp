#pragma once

#include "toolchains/frontend/session/dependency.hpp"

#include <clang/Frontend/Utils.h>

namespace dpcxx::frontend {

/// Lists the files that one pass reads, for the `depfile` step. The source file comes first.
class DependencyRecorder : public clang::DependencyCollector {
public:
  /// The header cache lists the files behind its layers itself.
  explicit DependencyRecorder(bool looksIntoPrecompiledHeader)
      : looksIntoPrecompiledHeader(looksIntoPrecompiledHeader) {}

  void add(llvm::StringRef path, bool isSystem);

  std::vector<Dependency> files;

private:
  bool needSystemDependencies() override { return true; }
  void attachToASTReader(clang::ASTReader &) override;
  void maybeAddDependency(llvm::StringRef path, bool fromModule, bool isSystem, bool isModuleFile,
                          bool isMissing) override;

  bool looksIntoPrecompiledHeader;
  llvm::StringMap<size_t> indices;
};

} // namespace dpcxx::frontend
