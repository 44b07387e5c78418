// The limits that Linux's control groups, of either version, put on this process.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace dpcxx::runtime::cpu {

inline constexpr uint64_t Unlimited = std::numeric_limits<uint64_t>::max();

/// Each query takes the strictest of the process's own group and those above it.
class Container {
public:
  /// `root` comes before the paths in /proc and /sys.
  explicit Container(std::string root = "") : root(std::move(root)) {}

  /// The processor time that the process may use, in whole processors, rounded up.
  uint64_t processors() const;
  uint64_t memory() const;
  /// Counts the file cache that the system would give up.
  uint64_t freeMemory() const;

private:
  template <typename Limit> uint64_t strictest(const std::string &controller, Limit) const;

  std::string root;
};

} // namespace dpcxx::runtime::cpu
