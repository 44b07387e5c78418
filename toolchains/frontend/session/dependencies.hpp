#pragma once

#include <clang/Frontend/Utils.h>

#include <string>

namespace dpcxx::frontend {

/// Lists the files that one pass reads, for the `depfile` step: each is 'S' for a system header or
/// 'U', then its path, then a NUL. The source file comes first.
class DependencyRecorder : public clang::DependencyCollector {
public:
  /// The header cache lists the files behind its precompiled header itself.
  explicit DependencyRecorder(bool looksIntoPrecompiledHeader)
      : looksIntoPrecompiledHeader(looksIntoPrecompiledHeader) {}

  void add(llvm::StringRef path, bool isSystem);
  void addRecords(llvm::StringRef);
  const std::string &records() const { return bytes; }

private:
  bool needSystemDependencies() override { return true; }
  void attachToASTReader(clang::ASTReader &) override;
  void maybeAddDependency(llvm::StringRef path, bool fromModule, bool isSystem, bool isModuleFile,
                          bool isMissing) override;

  bool looksIntoPrecompiledHeader;
  llvm::StringSet<> seen;
  std::string bytes;
};

} // namespace dpcxx::frontend
