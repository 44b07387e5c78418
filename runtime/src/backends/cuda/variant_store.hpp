#pragma once

#include "runtime/src/backends/cuda/ptx/specialize.hpp"
#include "runtime/src/backends/device_properties.hpp"
#include "runtime/src/backends/disk_cache.hpp"

namespace dpcxx::runtime::cuda {

struct VariantCode {
  std::vector<ptx::Fact> guard;
  uint32_t groupsPerBlock = 1;
  std::string machineCode;
};

/// The latest variants of one kernel, as an entry of the disk cache.
class VariantStore {
public:
  /// One look at the disk, which saves one for each kernel of a module without variants.
  static bool mayHaveAny(const DeviceProperties &, std::string_view module);

  VariantStore(const DeviceProperties &, std::string_view module, std::string_view kernel);

  /// Each fact lies within the first `launchSize` bytes.
  std::vector<VariantCode> read(size_t launchSize) const;
  void add(const VariantCode &, size_t launchSize) const;

private:
  std::string key() const;

  const std::string_view module;
  const std::string moduleIdentity, identity;
  const CacheEntry entry;
};

} // namespace dpcxx::runtime::cuda
