#include "driver/options/response_files.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/StringSaver.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;

// llvm::cl::ExpansionContext finds cycles, but lets a few nested files expand without bound.
constexpr unsigned MaximumDepth = 64;
constexpr size_t MaximumFiles = 10'000, MaximumWords = 1'000'000, MaximumBytes = 64 << 20;

namespace {

struct Words {
  explicit Words(llvm::StringRef text) {
    llvm::StringSaver saver(allocator);
    llvm::cl::TokenizeGNUCommandLine(text, saver, list);
  }
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char *> list;
};

/// Stops soon after `limit` bytes, since a pipe or a device need not end.
llvm::Expected<std::string> readUpTo(const std::string &path, size_t limit) {
  llvm::Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  const llvm::scope_exit close([&] { std::ignore = fs::closeFile(*file); });
  std::string text;
  std::vector<char> block(1 << 16);
  while (text.size() <= limit) {
    llvm::Expected<size_t> count = fs::readNativeFile(*file, block);
    if (!count)
      return count.takeError();
    if (*count == 0)
      break;
    text.append(block.data(), *count);
  }
  return text;
}

/// As UTF-8 without a byte-order mark, with lines that end in LF.
llvm::Expected<std::string> decode(std::string bytes) {
  std::string text;
  const llvm::ArrayRef<char> raw(bytes.data(), bytes.size());
  if (!llvm::hasUTF16ByteOrderMark(raw))
    text = std::move(bytes);
  else if (!llvm::convertUTF16ToUTF8String(raw, text))
    return llvm::createStringError("it is not valid UTF-16");
  llvm::StringRef rest = text;
  rest.consume_front("\xef\xbb\xbf");
  if (rest.contains('\0'))
    return llvm::createStringError("it is not text in UTF-8, or in UTF-16 with a byte-order mark");
  std::string lines;
  for (size_t index = 0; index < rest.size(); ++index)
    if (rest[index] != '\r' || !rest.substr(index + 1).starts_with('\n'))
      lines += rest[index];
  return lines;
}

struct Expansion {
  Arguments result, files;
  size_t bytes = 0, words = 0;

  llvm::Error add(llvm::StringRef argument, unsigned depth) {
    if (argument.starts_with('@') && fs::exists(argument.substr(1)))
      return expandFile(argument.substr(1).str(), depth + 1);
    result.push_back(argument.str());
    return llvm::Error::success();
  }

  llvm::Error expandFile(const std::string &path, unsigned depth) {
    const auto beyondLimit = [&](size_t limit, const char *unit) {
      return llvm::createStringError("response files hold more than the limit of %zu %s, at '%s'",
                                     limit, unit, path.c_str());
    };
    const auto unreadable = [&](llvm::Error cause) {
      return llvm::createStringError("cannot read the response file '" + path +
                                     "': " + llvm::toString(std::move(cause)));
    };
    if (depth > MaximumDepth)
      return llvm::createStringError(
          "response file '%s' includes itself, or files nest more than %u deep", path.c_str(),
          MaximumDepth);
    files.push_back(path);
    if (files.size() > MaximumFiles)
      return beyondLimit(MaximumFiles, "files");
    std::string text;
    if (llvm::Error error = readUpTo(path, MaximumBytes - bytes).moveInto(text))
      return unreadable(std::move(error));
    if ((bytes += text.size()) > MaximumBytes)
      return beyondLimit(MaximumBytes >> 20, "MiB");
    if (llvm::Error error = decode(text).moveInto(text))
      return unreadable(std::move(error));

    const Words own(text);
    if ((words += own.list.size()) > MaximumWords)
      return beyondLimit(MaximumWords, "arguments");
    for (const char *word : own.list)
      if (llvm::Error error = add(word, depth))
        return error;
    return llvm::Error::success();
  }
};

} // namespace

Arguments splitWords(llvm::StringRef text) {
  const Words words(text);
  return {words.list.begin(), words.list.end()};
}

llvm::Expected<Arguments> expandResponseFiles(const Arguments &arguments, Arguments *read) {
  Expansion expansion;
  for (const std::string &argument : arguments)
    if (llvm::Error error = expansion.add(argument, 0))
      return error;
  if (read)
    llvm::append_range(*read, expansion.files);
  return std::move(expansion.result);
}

} // namespace dpcxx
