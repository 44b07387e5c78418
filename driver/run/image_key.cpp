#include "driver/run/image_key.hpp"

#include "support/disk_store.hpp"
#include "support/file_identity.hpp"
#include "support/message.hpp"

namespace dpcxx {

std::optional<std::string> imageKey(const Command &command, llvm::ArrayRef<llvm::StringRef> inputs,
                                    const std::string &driver) {
  // Looking up an address takes as long as hashing a part.
  static const std::string llvmLibrary = libraryOf(reinterpret_cast<void *>(&llvm::outs));
  Arguments files = command.installedFiles;
  llvm::append_values(files, driver, llvmLibrary);
  const std::optional<std::string> tools = identityOfFiles(files);
  if (!command.isCacheable || !tools)
    return std::nullopt;
  return DiskStore::keyOf(
      {toBytes(command.resolve([](FileId) { return "<file>"; })), toBytes(inputs), *tools});
}

} // namespace dpcxx
