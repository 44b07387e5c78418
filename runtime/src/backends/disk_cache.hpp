#pragma once

#include <string>
#include <string_view>

namespace dpcxx::runtime {

/// One entry of the disk cache of built programs. No trouble with the disk is an error: the
/// entry is then absent.
class CacheEntry {
public:
  /// Entries whose names differ are kept side by side.
  explicit CacheEntry(std::string_view name);

  /// Whether `write` can succeed. It makes the folder.
  bool isWritable() const;
  bool exists() const;
  /// Empty unless the entry is intact, and was written with this key.
  std::string read(std::string_view key) const;
  void write(std::string_view key, std::string_view binary) const;

private:
  /// Empty if the cache is off.
  std::string path;
};

} // namespace dpcxx::runtime
