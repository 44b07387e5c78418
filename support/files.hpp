// Whole-file input and output, with errors that name the file.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <utility>

namespace dpcxx {

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(llvm::StringRef path);

/// Writes in place, not by renaming: the path may name a file in memory. "-" is standard output.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

/// A file's next contents, which wait beside it under another name. Readers see the old contents or
/// the new, never a part.
class StagedFile {
public:
  static llvm::Expected<StagedFile> write(llvm::StringRef path, llvm::StringRef bytes,
                                          bool executable = false);
  /// Takes over the file `made`, by a copy if that lies on another file system.
  static llvm::Expected<StagedFile> move(llvm::StringRef path, llvm::StringRef made);

  StagedFile(StagedFile &&other) noexcept
      : path(std::move(other.path)), waiting(std::exchange(other.waiting, "")) {}
  /// Discards contents that were not committed.
  ~StagedFile();

  llvm::Error commit();

private:
  explicit StagedFile(llvm::StringRef path);

  std::string path, waiting;
};

/// Stages and commits.
llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef bytes);

/// A path as the rules of make and ninja spell it.
std::string quoteForMake(llvm::StringRef path);

} // namespace dpcxx
