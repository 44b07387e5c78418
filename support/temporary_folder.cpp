#include "support/temporary_folder.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

#include <fcntl.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;

constexpr const char *Advice = "set TMPDIR to a folder that can be written";

std::string TemporaryFolder::parent() {
  llvm::SmallString<128> path;
  llvm::sys::path::system_temp_directory(true, path);
  if (path.empty())
    path = "/tmp";
  std::ignore = fs::make_absolute(path);
  llvm::sys::path::remove_dots(path);
  return std::string(path);
}

llvm::Expected<std::unique_ptr<TemporaryFolder>> TemporaryFolder::create() {
  std::string pattern = parent() + "/dpcxx-XXXXXX";
  if (!mkdtemp(pattern.data())) {
    const std::error_code error = llvm::errnoAsErrorCode();
    return llvm::createStringError("cannot create a temporary folder in '" + parent() +
                                   "': " + error.message() + "; " + Advice);
  }
  return std::unique_ptr<TemporaryFolder>(new TemporaryFolder(pattern));
}

TemporaryFolder::TemporaryFolder(std::string path)
    : realPath(std::move(path)), plainPath(realPath) {
  if (llvm::all_of(realPath, [](char character) {
        return llvm::isAlnum(character) || llvm::StringRef("/._-").contains(character);
      }))
    return;
  handle = Descriptor(open(realPath.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (fs::is_directory(handle.path()))
    plainPath = handle.path();
}

TemporaryFolder::~TemporaryFolder() { std::ignore = fs::remove_directories(realPath); }

std::string TemporaryFolder::adviceIfFull() const {
  // A tool that fails gives back what it had written, so a full disk may show some room.
  constexpr uint64_t LittleRoom = 16 << 20;
  const auto space = fs::disk_space(realPath);
  if (!space || space->capacity == 0 || space->available >= LittleRoom)
    return "";
  return "the disk of '" + parent() + "' has only " + std::to_string(space->available >> 10) +
         " KiB free; " + Advice;
}

} // namespace dpcxx
