#include "driver/options/response_files.hpp"

#include "phases/files.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/StringSaver.h>

namespace dpcxx {

// llvm::cl::ExpansionContext finds cycles, but lets a few nested files expand without bound.
constexpr unsigned MaximumDepth = 64;
constexpr size_t MaximumFiles = 10'000, MaximumBytes = 256 << 20;

Arguments splitWords(llvm::StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

namespace {

struct Expansion {
  Arguments result;
  size_t files = 0, bytes = 0;

  llvm::Error expand(const Arguments &arguments, unsigned depth) {
    for (const std::string &argument : arguments) {
      if (!argument.starts_with('@') || !llvm::sys::fs::exists(argument.substr(1)))
        result.push_back(argument);
      else if (llvm::Error error = expandFile(argument.substr(1), depth + 1))
        return error;
    }
    return llvm::Error::success();
  }

  llvm::Error expandFile(const std::string &path, unsigned depth) {
    if (depth > MaximumDepth)
      return llvm::createStringError(
          "response file '%s' includes itself, or files nest more than %u deep", path.c_str(),
          MaximumDepth);
    auto buffer = readFile(path);
    if (!buffer)
      return buffer.takeError();
    llvm::StringRef text = (*buffer)->getBuffer();
    if (++files > MaximumFiles || (bytes += text.size()) > MaximumBytes)
      return llvm::createStringError(
          "response files expand to more than %zu files or %zu MiB, at '%s'", MaximumFiles,
          MaximumBytes >> 20, path.c_str());

    std::string converted;
    const llvm::ArrayRef<char> raw(text.data(), text.size());
    if (llvm::hasUTF16ByteOrderMark(raw)) {
      if (!llvm::convertUTF16ToUTF8String(raw, converted))
        return llvm::createStringError("response file '" + path + "' is not valid UTF-16");
      text = converted;
    }
    text.consume_front("\xef\xbb\xbf");
    return expand(splitWords(text), depth);
  }
};

} // namespace

llvm::Expected<Arguments> expandResponseFiles(const Arguments &arguments) {
  Expansion expansion;
  if (llvm::Error error = expansion.expand(arguments, 0))
    return error;
  return std::move(expansion.result);
}

} // namespace dpcxx
