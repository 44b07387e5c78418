#include "support/files.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;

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

static std::error_code writeAll(llvm::raw_fd_ostream &stream, llvm::StringRef bytes, bool close) {
  stream << bytes;
  // A network file system reports a full disk only when the file is closed.
  close ? stream.close() : stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  if (!error)
    error = writeAll(stream, bytes, /*close=*/path != "-");
  if (error && path == "-")
    return llvm::createStringError(error, "cannot write to standard output: " + error.message());
  return writeError(path, error);
}

// llvm::writeToOutput would install signal handlers, and takes a '%' in the path for a wildcard.
StagedFile::StagedFile(llvm::StringRef path) : path(path) {
  llvm::SmallString<128> beside, name;
  fs::createUniquePath(".dpcxx-%%%%%%%%%%%%", name, false);
  llvm::sys::path::append(beside, llvm::sys::path::parent_path(path), name);
  waiting = beside.str();
}

StagedFile::~StagedFile() {
  if (!waiting.empty())
    std::ignore = fs::remove(waiting);
}

llvm::Expected<StagedFile> StagedFile::write(llvm::StringRef path, llvm::StringRef bytes,
                                             bool executable) {
  StagedFile file(path);
  int descriptor = -1;
  if (const std::error_code error = fs::openFileForWrite(file.waiting, descriptor, fs::CD_CreateNew,
                                                         fs::OF_None, executable ? 0777 : 0666))
    return writeError(path, error);
  llvm::raw_fd_ostream stream(descriptor, true);
  if (const std::error_code error = writeAll(stream, bytes, /*close=*/true))
    return writeError(path, error);
  return file;
}

llvm::Expected<StagedFile> StagedFile::move(llvm::StringRef path, llvm::StringRef made) {
  if (StagedFile file(path); !fs::rename(made, file.waiting))
    return file;
  auto bytes = readFile(made);
  if (!bytes)
    return bytes.takeError();
  return write(path, (*bytes)->getBuffer(), fs::can_execute(made));
}

llvm::Error StagedFile::commit() {
  const std::error_code error = fs::rename(waiting, path);
  if (!error)
    waiting.clear();
  return writeError(path, error);
}

llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef bytes) {
  llvm::Expected<StagedFile> file = StagedFile::write(path, bytes);
  return file ? file->commit() : file.takeError();
}

std::string quoteForMake(llvm::StringRef path) {
  std::string quoted;
  size_t backslashes = 0;
  for (const char character : path) {
    if (character == ' ' || character == '\t')
      quoted.append(backslashes + 1, '\\');
    else if (character == '#')
      quoted += '\\';
    else if (character == '$')
      quoted += '$';
    // A rule cannot hold a line break, but make finds the file by a wildcard.
    quoted += character == '\n' ? '?' : character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
  return quoted;
}

} // namespace dpcxx
