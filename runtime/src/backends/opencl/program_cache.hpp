#pragma once

#include "runtime/src/backends/device_properties.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace dpcxx::runtime::opencl {

/// One entry of the disk cache of built programs. No trouble with the disk is an error: the
/// entry is then absent.
class ProgramCache {
public:
  ProgramCache(bool isWanted, const DeviceProperties &, std::string_view options,
               std::string_view module);

  bool isEnabled() const { return !path.empty(); }
  /// Empty if there is no intact entry.
  std::string read() const;
  void write(const std::string &binary) const;

private:
  std::filesystem::path path;
  std::string key;
};

} // namespace dpcxx::runtime::opencl
