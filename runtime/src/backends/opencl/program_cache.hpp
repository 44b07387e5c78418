#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace dpcxx::runtime::opencl {

/// One entry of the disk cache of built programs. No trouble with the disk is an error: the
/// entry is then absent.
class ProgramCache {
public:
  /// `inputs` are all that the binary depends on.
  ProgramCache(bool isWanted, std::initializer_list<std::string_view> inputs);

  bool isEnabled() const { return !path.empty(); }
  /// Empty if there is no intact entry.
  std::string read() const;
  void write(const std::string &binary) const;

private:
  std::filesystem::path path;
  std::string key;
};

} // namespace dpcxx::runtime::opencl
