#pragma once

#include "runtime/src/platform/platform_model.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace dpcxx::runtime {

/// Where a device's command goes: a timeline, or a native graph that is being built.
class IssueTarget {
public:
  // The memory is valid for the command that is being issued.
  virtual void *scratch(size_t size) = 0;
  /// Zeroed; a kernel must leave them so.
  virtual uint32_t *counters(size_t count) = 0;
  /// A copy of the bytes on the device.
  virtual const void *constants(std::span<const std::byte>) = 0;

  void noteLaunchFrom(const void *library) {
    if (std::ranges::find(libraries, library) == libraries.end())
      libraries.push_back(library);
  }

  DeviceState *device = nullptr;
  CommandSink *sink = nullptr;

protected:
  ~IssueTarget() = default;

  /// Throws if there is not enough memory.
  void *allocateScratch(size_t size) const;

  /// The `__dso_handle` of each library whose kernels it has taken.
  std::vector<const void *> libraries;
};

} // namespace dpcxx::runtime
