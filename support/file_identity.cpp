#include "support/file_identity.hpp"

#include "support/message.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

namespace dpcxx {

std::optional<std::string> identityOfFiles(llvm::ArrayRef<std::string> paths) {
  std::string identity;
  llvm::raw_string_ostream stream(identity);
  MessageWriter add(stream);
  for (const std::string &path : paths) {
    struct stat status;
    if (stat(path.c_str(), &status) != 0)
      return std::nullopt;
    // Package managers set the time of modification as they like, but not that of the last change.
    add(status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return identity;
}

std::string libraryOf(const void *function) {
  Dl_info info = {};
  dladdr(function, &info);
  return info.dli_fname ? info.dli_fname : "";
}

} // namespace dpcxx
