// What describes images and kernels: image records, their properties, packs and kernel tables.
#include "support/message.hpp"
#include "support/pack.hpp"
#include "tests/fuzz/target.hpp"
#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "wrapper/linked_image.hpp"

namespace dpcxx::test {

using llvm::expectedToOptional;

static std::optional<std::vector<LinkedImage>> imagesIn(llvm::StringRef section,
                                                        llvm::StringRef fatbinaries) {
  auto records = expectedToOptional(readRecords(section));
  if (!records)
    return std::nullopt;
  return expectedToOptional(readLinkedImages(
      {.images = std::move(*records), .codeSections = {{".nv_fatbin", fatbinaries}}}));
}

static void checkRoundTrip(const ImageProperties &properties) {
  const auto images =
      imagesIn(writeImageRecord({.format = &llvm::cantFail(ImageFormat::of("spir64")),
                                 .properties = properties}),
               "");
  require(images && images->size() == 1 &&
          toText(images->front().properties) == toText(properties));
}

static void readAsProperties(std::string_view input) {
  if (const auto image = expectedToOptional(parseImageProperties(input)))
    checkRoundTrip(*image);
  if (const auto link = expectedToOptional(parseLinkProperties(input)))
    llvm::for_each(link->images, checkRoundTrip);
}

static void readAsPack(std::string_view input) {
  const auto elements = expectedToOptional(readPack(input));
  if (!elements)
    return;
  const std::string written =
      writePack(std::vector<std::string>(elements->begin(), elements->end()));
  require(expectedToOptional(readPack(written)) == elements);
}

static void readAsKernelTable(std::string_view input) {
  frontend::KernelTable table;
  if (!fromBytes(input, table))
    return;
  require(toBytes(table).size() <= input.size());
  // The other pass's table differs in the order of its types, so that any two may meet.
  frontend::KernelTable other = table;
  std::ranges::reverse(other.records);
  require(compareTables(table, other, "spir64").size() <= table.kernels.size());
}

void fuzz(std::string_view input) {
  if (const auto images = imagesIn(input, input))
    for (const LinkedImage &image : *images)
      checkRoundTrip(image.properties);
  readAsProperties(input);
  readAsPack(input);
  readAsKernelTable(input);
}

} // namespace dpcxx::test
