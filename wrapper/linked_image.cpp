#include "wrapper/linked_image.hpp"

#include <llvm/Support/Endian.h>

namespace dpcxx {

llvm::Expected<abi::ImageFormat> imageFormatOf(llvm::StringRef target) {
#define DPCXX_TARGET(kind, name, format, rules)                                                    \
  if (target == (name))                                                                            \
    return abi::ImageFormat::format;
#include "phases/planning/targets.def"
  return llvm::createStringError("unknown target '" + target + "'");
}

bool isInFatbinarySection(const LinkedImage &image) {
  return image.target == "nvptx64" && !image.isCompressed;
}

std::string writeImageRecord(const LinkedImage &image) {
  RecordFields fields = {{"triple", image.target},
                         {"arch", image.architecture},
                         {"compile-opts", image.buildOptions},
                         {"properties", toText(image.properties)}};
  if (isInFatbinarySection(image)) {
    fields["fatbinary"] = checksumOf(image.code);
    return writeRecord(llvm::object::IMG_Fatbinary, std::move(fields), "", false);
  }
  const auto kind = image.target == "spir64"    ? llvm::object::IMG_SPIRV
                    : image.target == "nvptx64" ? llvm::object::IMG_Fatbinary
                                                : llvm::object::IMG_Object;
  return writeRecord(kind, std::move(fields), image.code, image.isCompressed);
}

/// The section may also hold nvcc's fatbinaries, so ours are known by their checksums.
static llvm::StringMap<llvm::StringRef> indexFatbinaries(llvm::StringRef section) {
  constexpr llvm::StringLiteral Magic = "\x50\xed\x55\xba";
  constexpr size_t HeaderSize = 16, PayloadSizeOffset = 8;
  llvm::StringMap<llvm::StringRef> index;
  while ((section = section.substr(section.find(Magic))).size() >= HeaderSize) {
    const uint64_t size = llvm::support::endian::read64le(section.data() + PayloadSizeOffset);
    const llvm::StringRef fatbinary =
        section.take_front(HeaderSize + std::min<uint64_t>(size, section.size()));
    index[checksumOf(fatbinary)] = fatbinary;
    section = section.drop_front(fatbinary.size());
  }
  return index;
}

llvm::Expected<std::vector<LinkedImage>> readLinkedImages(const HostObject &object) {
  const llvm::StringMap<llvm::StringRef> fatbinaries = indexFatbinaries(object.fatbinaries);
  std::vector<LinkedImage> images;
  uint64_t totalSize = 0;
  for (const OffloadRecord &record : object.images) {
    LinkedImage image{.target = record.field("triple").str(),
                      .architecture = record.field("arch").str(),
                      .buildOptions = record.field("compile-opts").str(),
                      .isCompressed = record.isCompressed()};
    if (auto error = parseImageProperties(record.field("properties")).moveInto(image.properties))
      return error;
    if (llvm::Error error = record.payload().moveInto(image.code))
      return error;
    if (const llvm::StringRef checksum = record.field("fatbinary"); !checksum.empty()) {
      image.code = fatbinaries.lookup(checksum);
      if (image.code.empty())
        return llvm::createStringError("its device code is damaged: a fatbinary is missing");
    }
    if (llvm::Error error = checkDecompressedSize(totalSize += image.code.size()))
      return error;
    images.push_back(std::move(image));
  }
  return images;
}

} // namespace dpcxx
