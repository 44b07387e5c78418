#include "driver/options/compilation_database.hpp"

#include "support/files.hpp"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace dpcxx {

namespace tooling = clang::tooling;

/// The entries for `file`, or all if it is empty.
static llvm::Expected<std::vector<DatabaseEntry>> read(const std::string &buildFolder,
                                                       llvm::StringRef file) {
  const std::string path = buildFolder + "/compile_commands.json";
  const auto unreadable = [&](const std::string &problem) {
    return llvm::createStringError("cannot read '" + path + "': " + problem);
  };
  auto contents = readFile(path);
  if (!contents)
    return contents.takeError();
  // Clang reads it as YAML, which garbles a pair of \u escapes and finds no line for an error.
  std::string text = (*contents)->getBuffer().str();
  if (llvm::json::isUTF8(text)) {
    auto value = llvm::json::parse(llvm::StringRef(text).ltrim("\xef\xbb\xbf"));
    if (!value)
      return unreadable(llvm::toString(value.takeError()));
    text = llvm::formatv("{0}", *value);
  }
  std::string problem;
  auto json = tooling::JSONCompilationDatabase::loadFromBuffer(text, problem,
                                                               tooling::JSONCommandLineSyntax::Gnu);
  if (!json)
    return unreadable(problem);
  const auto database =
      tooling::expandResponseFiles(std::move(json), llvm::vfs::getRealFileSystem());
  std::vector<DatabaseEntry> entries;
  for (const tooling::CompileCommand &command :
       file.empty() ? database->getAllCompileCommands() : database->getCompileCommands(file))
    if (!command.CommandLine.empty())
      entries.push_back({command.Directory, command.Filename, command.CommandLine});
  return entries;
}

llvm::Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &buildFolder) {
  return read(buildFolder, "");
}

llvm::Expected<DatabaseEntry> findInDatabase(const std::string &buildFolder,
                                             const std::string &file) {
  llvm::SmallString<128> absolute(file);
  std::ignore = llvm::sys::fs::make_absolute(absolute);
  llvm::sys::path::remove_dots(absolute, true);
  auto entries = read(buildFolder, absolute);
  if (!entries)
    return entries.takeError();
  if (entries->empty())
    return llvm::createStringError("the compilation database in '" + buildFolder +
                                   "' has no entry for '" + file + "'");
  return std::move(entries->front());
}

} // namespace dpcxx
