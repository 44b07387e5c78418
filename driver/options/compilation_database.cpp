#include "driver/options/compilation_database.hpp"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace dpcxx {

namespace tooling = clang::tooling;

/// The entries for `file`, or all if it is empty.
static llvm::Expected<std::vector<DatabaseEntry>> read(const std::string &buildFolder,
                                                       llvm::StringRef file) {
  const std::string path = buildFolder + "/compile_commands.json";
  std::string problem;
  auto json = tooling::JSONCompilationDatabase::loadFromFile(path, problem,
                                                             tooling::JSONCommandLineSyntax::Gnu);
  if (!json)
    return llvm::createStringError("cannot read '" + path + "': " + problem);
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
