#include "support/pack.hpp"

#include "support/files.hpp"

#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

namespace dpcxx {

constexpr size_t WordSize = sizeof(uint64_t);

std::string writePack(llvm::ArrayRef<std::string> elements) {
  std::string bytes;
  for (const std::string &element : elements) {
    char size[WordSize];
    llvm::support::endian::write64le(size, element.size());
    bytes.append(size, WordSize).append(element);
    bytes.resize(llvm::alignTo(bytes.size(), WordSize));
  }
  return bytes;
}

llvm::Expected<std::vector<llvm::StringRef>> readPack(llvm::StringRef bytes) {
  std::vector<llvm::StringRef> elements;
  while (!bytes.empty()) {
    if (bytes.size() < WordSize ||
        llvm::support::endian::read64le(bytes.data()) > bytes.size() - WordSize)
      return llvm::createStringError("an intermediate list of files is truncated");
    const uint64_t size = llvm::support::endian::read64le(bytes.data());
    elements.push_back(bytes.substr(WordSize, size));
    bytes = bytes.substr(WordSize + llvm::alignTo(size, WordSize));
  }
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
