#include "runtime/src/backends/image_code.hpp"

#include "runtime/src/errors.hpp"

#include <dlfcn.h>

#include <string>

namespace dpcxx::runtime {
namespace {

constexpr uint64_t MaxDecompressedSize = uint64_t(4) << 30;
/// No deflate stream expands further.
constexpr uint64_t MaxCompressionRatio = 1032;

using Uncompress = int(void *output, unsigned long *outputSize, const void *input,
                       unsigned long inputSize);

/// Loaded on demand, so that programs without compressed images do not need zlib.
Uncompress &zlibUncompress() {
  static void *const library = dlopen("libz.so.1", RTLD_NOW);
  void *function = library ? dlsym(library, "uncompress") : nullptr;
  if (!function)
    fail(sycl::errc::runtime, "The device code is compressed and libz.so.1 cannot be loaded. "
                              "Install zlib, or build without --offload-compress.");
  return *reinterpret_cast<Uncompress *>(function);
}

} // namespace

ImageCode::ImageCode(const abi::Image &image)
    : code(std::as_bytes(std::span(image.code, image.codeSize))) {
  if (image.compression == abi::Compression::None)
    return;
  std::string subject = std::string("The compressed ") + image.target + " image ";
  if (image.compression != abi::Compression::Zlib)
    fail(sycl::errc::build, subject + "uses a method that this runtime does not know.");
  if (image.uncompressedSize > MaxDecompressedSize ||
      image.uncompressedSize / MaxCompressionRatio > image.codeSize)
    fail(sycl::errc::build, subject + "is damaged or too large: it claims " +
                                std::to_string(image.uncompressedSize) +
                                " bytes, and the limit is 4 GiB.");

  unsigned long size = image.uncompressedSize;
  decompressed = std::make_unique_for_overwrite<std::byte[]>(size);
  if (zlibUncompress()(decompressed.get(), &size, code.data(), code.size()) != 0 ||
      size != image.uncompressedSize)
    fail(sycl::errc::build, subject + "is damaged.");
  code = {decompressed.get(), size};
}

} // namespace dpcxx::runtime
