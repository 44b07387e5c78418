#include "wrapper/offload_record.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <cstring>
#include <optional>

namespace dpcxx {

using llvm::object::OffloadBinary;

constexpr const char *VersionField = "dpcxx-version";
constexpr const char *ChecksumField = "checksum";
constexpr const char *FieldsChecksumField = "fields-checksum";
constexpr const char *InflatedSizeField = "zlib-size";
constexpr uint64_t MaxFields = 10'000, MaxFieldBytes = 256 << 20;
/// No deflate stream expands further, so a larger declared size is refused before allocating.
constexpr uint64_t MaxDeflateRatio = 1032;

static llvm::Error damaged(const llvm::Twine &reason) {
  return llvm::createStringError("its device code is damaged: " + reason);
}

static llvm::Error newerFormatError(const llvm::Twine &version) {
  return llvm::createStringError(
      "its device code has format version " + version + ", but this dpcxx reads version " +
      llvm::Twine(RecordFormatVersion) + "; use a newer dpcxx, or compile the source again");
}

llvm::Error builtByDpcppError() {
  return llvm::createStringError("it was built by DPC++ or another SYCL compiler, whose device "
                                 "code dpcxx cannot link; compile its source with dpcxx");
}

llvm::Error checkDecompressedSize(uint64_t size) {
  if (size <= MaxDecompressedSize)
    return llvm::Error::success();
  return llvm::createStringError("its device code takes " + llvm::Twine(size) +
                                 " bytes, above the limit of " + llvm::Twine(MaxDecompressedSize));
}

std::string checksumOf(llvm::StringRef bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), /*LowerCase=*/true, /*Width=*/16);
}

/// Damage to a target's name would otherwise lose its kernels in silence.
template <typename Fields> static std::string checksumOfFields(const Fields &fields) {
  std::string text;
  for (const auto &[key, value] : fields)
    if (key != FieldsChecksumField)
      text.append(key).append(1, '\0').append(value).append(1, '\0');
  return checksumOf(text);
}

llvm::StringRef OffloadRecord::field(llvm::StringRef key) const {
  const auto found = fields.find(key);
  return found == fields.end() ? "" : found->second;
}

bool OffloadRecord::isCompressed() const { return fields.contains(InflatedSizeField); }

uint64_t OffloadRecord::payloadSize() const {
  uint64_t size = 0;
  return llvm::to_integer(field(InflatedSizeField), size, 10) ? size : stored.size();
}

llvm::Expected<std::string> OffloadRecord::payload() const {
  if (checksumOf(stored) != field(ChecksumField))
    return damaged("the checksum is wrong");
  if (!isCompressed())
    return stored.str();
  size_t size = payloadSize();
  if (llvm::Error error = checkDecompressedSize(size))
    return error;
  if (size > stored.size() * MaxDeflateRatio)
    return damaged("the decompressed size is impossible");
  std::string bytes(size, '\0');
  if (llvm::Error error = llvm::compression::zlib::decompress(
          llvm::arrayRefFromStringRef(stored), reinterpret_cast<uint8_t *>(bytes.data()), size))
    return damaged(llvm::toString(std::move(error)));
  if (size != bytes.size())
    return damaged("the decompressed size is wrong");
  return bytes;
}

std::string writeRecord(llvm::object::ImageKind kind, RecordFields fields, llvm::StringRef payload,
                        bool compress) {
  llvm::SmallVector<uint8_t, 0> deflated;
  if (compress && payload.size() <= MaxDecompressedSize) {
    fields[InflatedSizeField] = std::to_string(payload.size());
    llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(payload), deflated);
    payload = llvm::toStringRef(deflated);
  }
  fields.try_emplace(VersionField, std::to_string(RecordFormatVersion));
  fields[ChecksumField] = checksumOf(payload);
  fields[FieldsChecksumField] = checksumOfFields(fields);

  OffloadBinary::OffloadingImage image;
  image.TheImageKind = kind;
  image.TheOffloadKind = llvm::object::OFK_SYCL;
  for (const auto &[key, value] : fields)
    image.StringData[key] = value;
  image.Image = llvm::MemoryBuffer::getMemBuffer(payload, "", /*RequiresNullTerminator=*/false);
  return std::string(OffloadBinary::write(image));
}

// LLVM's reader trusts the offsets in a record and needs it aligned, which an archive member is
// not. These read the same layout with every access checked.

template <typename T> static std::optional<T> valueAt(llvm::StringRef bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T))
    return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

static std::optional<llvm::StringRef> stringAt(llvm::StringRef bytes, uint64_t offset) {
  const size_t end = offset < bytes.size() ? bytes.find('\0', offset) : llvm::StringRef::npos;
  if (end == llvm::StringRef::npos)
    return std::nullopt;
  return bytes.slice(offset, end);
}

static llvm::Expected<OffloadRecord> readEntry(llvm::StringRef bytes,
                                               const OffloadBinary::Entry &entry) {
  if (entry.ImageOffset > bytes.size() || entry.ImageSize > bytes.size() - entry.ImageOffset)
    return damaged("the code lies outside its record");
  if (entry.NumStrings > MaxFields)
    return damaged("a record has more than the limit of " + llvm::Twine(MaxFields) + " strings");
  if (entry.StringOffset > bytes.size())
    return damaged("the table of strings lies outside its record");
  uint64_t fieldBytes = 0;
  OffloadRecord record{.kind = entry.TheImageKind,
                       .stored = bytes.substr(entry.ImageOffset, entry.ImageSize)};
  for (uint64_t index = 0; index < entry.NumStrings; ++index) {
    const auto offsets = valueAt<OffloadBinary::StringEntry>(
        bytes, entry.StringOffset + index * sizeof(OffloadBinary::StringEntry));
    const auto key = offsets ? stringAt(bytes, offsets->KeyOffset) : std::nullopt;
    const auto value = offsets ? stringAt(bytes, offsets->ValueOffset) : std::nullopt;
    if (!key || !value)
      return damaged("a string lies outside its record");
    // Strings may overlap, so the record's size does not bound them.
    if ((fieldBytes += key->size() + value->size()) > MaxFieldBytes)
      return damaged("a record's strings exceed the limit of " + llvm::Twine(MaxFieldBytes >> 20) +
                     " MiB");
    record.fields[*key] = *value;
  }

  if (!record.fields.contains(VersionField))
    return builtByDpcppError();
  unsigned &version = record.version;
  if (!llvm::to_integer(record.field(VersionField), version, 10) || version == 0)
    return damaged("the format version is not a number");
  if (version > RecordFormatVersion)
    return newerFormatError(llvm::Twine(version));
  if (checksumOfFields(record.fields) != record.field(FieldsChecksumField))
    return damaged("the checksum is wrong");
  return record;
}

llvm::Expected<std::vector<OffloadRecord>> readRecords(llvm::StringRef bytes) {
  // Counted before any is read, which takes far more time and memory.
  std::vector<std::pair<llvm::StringRef, OffloadBinary::Entry>> found;
  // A linker may pad between the sections that it joins.
  while (!(bytes = bytes.ltrim('\0')).empty()) {
    const auto header = valueAt<OffloadBinary::Header>(bytes, 0);
    if (!header || !llvm::equal(header->Magic, OffloadBinary::Header{}.Magic))
      return damaged("a record has no header");
    if (header->Version > OffloadBinary::Version)
      return newerFormatError("OffloadBinary " + llvm::Twine(header->Version));
    if (header->Size < sizeof(*header) || header->Size > bytes.size())
      return damaged("a record is truncated");
    const llvm::StringRef recordBytes = bytes.take_front(header->Size);
    bytes = bytes.drop_front(header->Size);

    const auto entry = valueAt<OffloadBinary::Entry>(recordBytes, header->EntryOffset);
    if (!entry)
      return damaged("an entry lies outside its record");
    if (entry->TheOffloadKind != llvm::object::OFK_SYCL)
      continue;
    if (found.size() == MaxRecordsInObject)
      return llvm::createStringError("it holds more than the limit of " +
                                     llvm::Twine(MaxRecordsInObject) + " device images");
    found.emplace_back(recordBytes, *entry);
  }
  std::vector<OffloadRecord> records;
  for (const auto &[recordBytes, entry] : found)
    if (llvm::Error error = readEntry(recordBytes, entry).moveInto(records.emplace_back()))
      return error;
  return records;
}

} // namespace dpcxx
