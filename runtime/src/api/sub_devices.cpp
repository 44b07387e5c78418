// Partitions of a device by compute units.
#include "runtime/src/errors.hpp"
#include "runtime/src/platform/fork.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <tuple>

using namespace dpcxx::runtime;
using sycl::info::partition_property;

namespace sycl {
namespace {

/// Devices are never freed, so the same request gets the same ones.
struct Partitions {
  using Request = std::tuple<DeviceState *, partition_property, std::vector<size_t>>;
  ForkSafeMutex mutex;
  std::map<Request, std::vector<DeviceState *>> made;
} &partitions = *new Partitions;

/// The compute units of each sub-device.
std::vector<size_t> sizesOf(partition_property kind, std::span<const size_t> counts,
                            const DeviceProperties &whole) {
  const auto refuse = [&] {
    fail(errc::invalid, "a partition of the device '" + whole.name + "' needs from 1 to " +
                            std::to_string(whole.computeUnits) + " compute units");
  };
  std::vector<size_t> sizes;
  size_t left = whole.computeUnits;
  for (const size_t count : counts) {
    if (count > left)
      refuse();
    left -= count;
    if (count != 0)
      sizes.push_back(count);
  }
  if (kind == partition_property::partition_equally) {
    if (sizes.empty())
      refuse();
    sizes.resize(whole.computeUnits / counts.front(), counts.front());
  }
  return sizes;
}

} // namespace

detail::list<device> device::partition(partition_property kind, const size_t *counts,
                                       size_t size) const {
  DeviceState &whole = state_of(*this);
  if (whole.properties.maxSubDevices == 0 ||
      kind == partition_property::partition_by_affinity_domain)
    fail(errc::feature_not_supported,
         "the device '" + whole.properties.name + "' cannot be partitioned in this way");
  const std::vector<size_t> sizes = sizesOf(kind, {counts, size}, whole.properties);

  const std::lock_guard lock(partitions.mutex);
  std::vector<DeviceState *> &parts = partitions.made[{&whole, kind, sizes}];
  while (parts.size() < sizes.size()) {
    Device &native = *whole.native.createSubDevice(uint32_t(sizes[parts.size()])).release();
    parts.push_back(new DeviceState{.native = native,
                                    .properties = native.properties(),
                                    .platform = whole.platform,
                                    .indexInBackend = whole.indexInBackend,
                                    .aspects = whole.aspects,
                                    .parent = &whole,
                                    .partitionedBy = kind});
  }
  return toSycl(parts);
}

} // namespace sycl
