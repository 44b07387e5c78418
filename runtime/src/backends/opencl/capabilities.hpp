#pragma once

#include "runtime/src/backends/device_properties.hpp"
#include "runtime/src/backends/opencl/api.hpp"
#include "runtime/src/backends/opencl/spirv/module.hpp"

#include <map>

namespace dpcxx::runtime::opencl {

bool hasExtension(const DeviceProperties &, std::string_view name);

/// Which of the optional parts of SPIR-V a device lacks, beside those that aspects stand for.
class Capabilities {
public:
  Capabilities(cl_device_id, const DeviceProperties &);

  bool sufficeForEveryImage() const;
  /// The first thing that the module needs and the device lacks; empty if nothing.
  std::string unmetNeed(spirv::Words module) const;

private:
  bool takesVersion(uint32_t) const;

  /// As the driver lists them.
  std::string versions;
  /// Descriptions, by the number of the capability.
  std::map<uint32_t, const char *> missing;
};

} // namespace dpcxx::runtime::opencl
