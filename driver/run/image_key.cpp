#include "driver/run/image_key.hpp"

#include "support/message.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <dlfcn.h>
#include <sys/stat.h>

namespace dpcxx {

/// The library that this process has loaded, which need not be the one that it was built with.
static std::string llvmLibrary() {
  Dl_info info = {};
  dladdr(reinterpret_cast<void *>(&llvm::outs), &info);
  return info.dli_fname ? info.dli_fname : "";
}

std::optional<std::string> imageKey(const Command &command, llvm::ArrayRef<llvm::StringRef> inputs,
                                    const std::string &driver) {
  if (!command.isCacheable)
    return std::nullopt;
  std::string description;
  llvm::raw_string_ostream stream(description);
  MessageWriter add(stream);
  add(command.resolve([](FileId) { return "<file>"; }), inputs);

  Arguments files = command.installedFiles;
  llvm::append_values(files, driver, llvmLibrary());
  for (const std::string &path : files) {
    struct stat status;
    if (stat(path.c_str(), &status) != 0)
      return std::nullopt;
    // Package managers set the time of modification as they like, but not that of the last change.
    add(status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(description)), true);
}

} // namespace dpcxx
