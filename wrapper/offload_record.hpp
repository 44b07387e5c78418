// One OffloadBinary record with dpcxx's format version: named strings and a payload.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace dpcxx {

inline constexpr unsigned RecordFormatVersion = 2;
/// Version 1 has the same layout, but its code was compiled for another runtime.
inline constexpr unsigned OldestLinkableVersion = 2;
inline constexpr uint64_t MaxRecordsInObject = 1'000'000;
inline constexpr uint64_t MaxDecompressedSize = uint64_t{4} << 30;

using RecordFields = std::map<std::string, std::string>;

/// Points into the bytes that it was read from.
struct OffloadRecord {
  llvm::object::ImageKind kind = llvm::object::IMG_None;
  unsigned version = 0;
  /// Each value is followed by a NUL.
  std::map<llvm::StringRef, llvm::StringRef> fields;
  /// The payload as stored, which may be compressed.
  llvm::StringRef stored;

  /// Empty if the field is absent.
  llvm::StringRef field(llvm::StringRef key) const;
  bool isCompressed() const;
  /// The payload's size after decompression, as the record declares it.
  uint64_t payloadSize() const;
  /// Verifies the checksum and decompresses.
  llvm::Expected<std::string> payload() const;
};

/// The result's size is a multiple of 8, so records may be concatenated.
std::string writeRecord(llvm::object::ImageKind, RecordFields, llvm::StringRef payload,
                        bool compress);

/// Reads records that follow one another, at any alignment. Those of other programming models,
/// such as OpenMP, are skipped.
llvm::Expected<std::vector<OffloadRecord>> readRecords(llvm::StringRef bytes);

/// Fails above `MaxDecompressedSize`.
llvm::Error checkDecompressedSize(uint64_t size);

/// Sixteen hexadecimal digits.
std::string checksumOf(llvm::StringRef bytes);

llvm::Error builtByDpcppError();

} // namespace dpcxx
