#include "phases/files.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace dpcxx {

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::createStringError(buffer.getError(),
                                   "cannot read '" + path + "': " + buffer.getError().message());
  return std::move(*buffer);
}

static llvm::Error writeError(llvm::StringRef path, std::error_code error) {
  if (!error)
    return llvm::Error::success();
  return llvm::createStringError(error, "cannot write '" + path + "': " + error.message());
}

static std::error_code writeAll(llvm::raw_fd_ostream &stream, llvm::StringRef bytes) {
  stream << bytes;
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  return writeError(path, error ? error : writeAll(stream, bytes));
}

llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef bytes, bool executable) {
  namespace fs = llvm::sys::fs;
  // llvm::writeToOutput would install signal handlers, and takes a '%' in the path for a wildcard.
  llvm::SmallString<128> temporary, name;
  fs::createUniquePath(".dpcxx-%%%%%%%%%%%%", name, false);
  llvm::sys::path::append(temporary, llvm::sys::path::parent_path(path), name);
  int descriptor = -1;
  std::error_code error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew, fs::OF_None,
                                               executable ? 0777 : 0666);
  if (error)
    return writeError(path, error);
  {
    llvm::raw_fd_ostream stream(descriptor, true);
    error = writeAll(stream, bytes);
  }
  if (!error)
    error = fs::rename(temporary, path);
  if (error)
    std::ignore = fs::remove(temporary);
  return writeError(path, error);
}

} // namespace dpcxx
