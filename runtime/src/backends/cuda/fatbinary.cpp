// A fatbinary is a header and a list of entries, each a header of its own and a payload.
#include "runtime/src/backends/cuda/fatbinary.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace dpcxx::runtime::cuda {

/// Zero beyond the end.
template <typename T> static T readAt(std::string_view bytes, uint64_t offset) {
  T value = 0;
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

static std::string_view after(std::string_view bytes, uint64_t count) {
  return bytes.substr(std::min(count, bytes.size()));
}

Fatbinary::Fatbinary(std::span<const std::byte> image) {
  constexpr uint64_t FileHeaderSize = 6, EntryHeaderSize = 4, PayloadSize = 8, CompressedSize = 16,
                     Minor = 24, Major = 26;
  constexpr uint16_t PtxKind = 1;
  std::string_view entry(reinterpret_cast<const char *>(image.data()), image.size());
  entry = after(entry, readAt<uint16_t>(entry, FileHeaderSize));
  while (const auto headerSize = readAt<uint32_t>(entry, EntryHeaderSize)) {
    const std::string_view rest = after(entry, headerSize);
    const std::string_view payload = rest.substr(0, readAt<uint64_t>(entry, PayloadSize));
    const std::string_view plain = readAt<uint32_t>(entry, CompressedSize) ? "" : payload;
    if (readAt<uint16_t>(entry, 0) == PtxKind) {
      ptx = plain.substr(0, plain.find_last_not_of('\0') + 1);
      ptxVersion = "PTX " + std::to_string(readAt<uint16_t>(entry, Major)) + "." +
                   std::to_string(readAt<uint16_t>(entry, Minor));
    }
    entry = after(rest, payload.size());
  }
}

} // namespace dpcxx::runtime::cuda
