#include "driver/options/response_files.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <fstream>

namespace dpcxx {

namespace vfs = llvm::vfs;

namespace {

/// LLVM's reader finds cycles, but would read /dev/zero for ever, and lets a few nested files
/// expand without bound. So it reads through this, which counts every file each time.
class CappedFiles : public vfs::ProxyFileSystem {
public:
  CappedFiles() : ProxyFileSystem(vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &name) override {
    const std::string path = name.str();
    const auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(MaximumBytes + 1);
    std::ifstream stream(path, std::ios::binary);
    stream.read(buffer->getBufferStart(), static_cast<std::streamsize>(buffer->getBufferSize()));
    if (!stream.is_open() || stream.bad())
      return llvm::errnoAsErrorCode();
    const llvm::StringRef text(buffer->getBufferStart(), stream.gcount());
    if ((total += llvm::alignTo(text.size() + 1, BlockBytes)) > MaximumBytes)
      return refuse("response files hold more than the limit of " +
                    std::to_string(MaximumBytes >> 20) + " MiB, at '" + path + "'");
    if (text.contains('\0') && !llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
      return refuse("the response file '" + path +
                    "' is not text in UTF-8, or in UTF-16 with a byte-order mark");
    const std::string key = "/" + std::to_string(paths.size());
    paths.push_back(path);
    contents.addFile(key, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
    return contents.openFileForRead(key);
  }

  Arguments paths;
  std::string refusal;

private:
  static constexpr size_t MaximumBytes = 64 << 20, BlockBytes = 4096;

  std::error_code refuse(std::string reason) {
    refusal = std::move(reason);
    return std::make_error_code(std::errc::invalid_argument);
  }

  vfs::InMemoryFileSystem contents;
  size_t total = 0;
};

} // namespace

/// A line break inside quotes is the same whichever system saved the file.
static void tokenize(llvm::StringRef text, llvm::StringSaver &saver,
                     llvm::SmallVectorImpl<const char *> &words, bool marksLines) {
  llvm::cl::TokenizeGNUCommandLine(llvm::join(llvm::to_vector(llvm::split(text, "\r\n")), "\n"),
                                   saver, words, marksLines);
}

Arguments splitWords(llvm::StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<Arguments> expandResponseFiles(const Arguments &arguments, Arguments *read) {
  llvm::SmallVector<const char *> words;
  for (const std::string &argument : arguments)
    words.push_back(argument.c_str());
  llvm::BumpPtrAllocator allocator;
  CappedFiles files;
  llvm::cl::ExpansionContext context(allocator, tokenize, &files);
  if (llvm::Error error = context.expandResponseFiles(words)) {
    const std::string cause = llvm::toString(std::move(error));
    return llvm::createStringError(files.refusal.empty() ? "cannot read a response file: " + cause
                                                         : files.refusal);
  }
  if (read)
    llvm::append_range(*read, files.paths);
  return Arguments(words.begin(), words.end());
}

} // namespace dpcxx
