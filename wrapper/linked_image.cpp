#include "wrapper/linked_image.hpp"

namespace dpcxx {

std::string writeImageRecord(const LinkedImage &image) {
  const ImageFormat::Traits &traits = image.format->traits;
  RecordFields fields = {{"triple", traits.target.str()},
                         {"arch", image.architecture},
                         {"compile-opts", image.buildOptions},
                         {"properties", toText(image.properties)}};
  if (!image.isInCodeSection())
    return writeRecord(traits.kind, std::move(fields), image.code, image.isCompressed);
  // The section may also hold the images of other compilers, so ours are known by their checksums.
  fields[traits.name.str()] = checksumOf(image.code);
  return writeRecord(traits.kind, std::move(fields), "", false);
}

static llvm::StringMap<llvm::StringRef> indexCodeSections(const HostObject &object) {
  llvm::StringMap<llvm::StringRef> index;
  for (const ImageFormat *format : ImageFormat::all())
    for (const llvm::StringRef code :
         format->splitSection(object.codeSections.lookup(format->traits.codeSection)))
      index[checksumOf(code)] = code;
  return index;
}

llvm::Expected<std::vector<LinkedImage>> readLinkedImages(const HostObject &object) {
  const llvm::StringMap<llvm::StringRef> codeByChecksum = indexCodeSections(object);
  std::vector<LinkedImage> images;
  uint64_t totalSize = 0;
  for (const OffloadRecord &record : object.images) {
    auto format = ImageFormat::of(record.field("triple"));
    if (!format)
      return format.takeError();
    LinkedImage image{.format = &*format,
                      .architecture = record.field("arch").str(),
                      .buildOptions = record.field("compile-opts").str(),
                      .isCompressed = record.isCompressed()};
    if (auto error = parseImageProperties(record.field("properties")).moveInto(image.properties))
      return error;
    if (llvm::Error error = record.payload().moveInto(image.code))
      return error;
    if (const llvm::StringRef checksum = record.field(format->traits.name); !checksum.empty()) {
      image.code = codeByChecksum.lookup(checksum);
      if (image.code.empty())
        return llvm::createStringError("its device code is damaged: a " + format->traits.name +
                                       " is missing");
    }
    if (llvm::Error error = checkDecompressedSize(totalSize += image.code.size()))
      return error;
    images.push_back(std::move(image));
  }
  return images;
}

} // namespace dpcxx
