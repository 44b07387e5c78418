#pragma once

#include "runtime/src/backends/device_properties.hpp"
#include "runtime/src/backends/disk_cache.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace dpcxx::runtime::opencl {

/// The entry of the disk cache for what a device's driver builds from a module.
class ProgramCache {
public:
  ProgramCache(bool isWanted, const DeviceProperties &, std::string_view options,
               std::string_view module);

  bool isEnabled() const { return entry.has_value(); }
  /// Empty if there is no intact entry.
  std::string read() const { return entry ? entry->read(key) : ""; }
  void write(const std::string &binary) const {
    if (entry)
      entry->write(key, binary);
  }

private:
  std::optional<CacheEntry> entry;
  std::string key;
};

} // namespace dpcxx::runtime::opencl
