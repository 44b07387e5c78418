#include "support/pack.hpp"

#include "support/files.hpp"
#include "support/message.hpp"

namespace dpcxx {

std::string writePack(llvm::ArrayRef<std::string> elements) { return toBytes(elements); }

llvm::Expected<std::vector<llvm::StringRef>> readPack(llvm::StringRef bytes) {
  std::vector<llvm::StringRef> elements;
  if (!fromBytes(bytes, elements))
    return llvm::createStringError("an intermediate list of files is truncated");
  return elements;
}

llvm::Expected<std::vector<std::string>> readPackFile(llvm::StringRef path) {
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  auto elements = readPack((*buffer)->getBuffer());
  if (!elements)
    return elements.takeError();
  return std::vector<std::string>(elements->begin(), elements->end());
}

} // namespace dpcxx
