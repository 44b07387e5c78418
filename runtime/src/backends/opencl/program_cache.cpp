#include "runtime/src/backends/opencl/program_cache.hpp"

#include <algorithm>
#include <vector>

#include <cpuid.h>
#include <unistd.h>

namespace dpcxx::runtime::opencl {

/// Drivers take compiler options from the environment.
static std::string driverSettings() {
  std::vector<std::string_view> settings;
  for (char **entry = environ; *entry; ++entry)
    for (const char *prefix : {"CL_", "OCL_", "OPENCL_", "IGC_", "NEO", "AMD_OCL_", "RUSTICL_"})
      if (std::string_view(*entry).starts_with(prefix))
        settings.emplace_back(*entry);
  std::ranges::sort(settings);
  std::string text;
  for (const std::string_view setting : settings)
    text.append(setting).push_back(0);
  return text;
}

/// Machines that share a home folder may give one name to processors with different instructions.
static std::string processorFeatures() {
  unsigned unused = 0, features[5] = {};
  __get_cpuid(1, &unused, &unused, &features[0], &features[1]);
  __get_cpuid_count(7, 0, &unused, &features[2], &features[3], &features[4]);
  return {reinterpret_cast<const char *>(features), sizeof(features)};
}

ProgramCache::ProgramCache(bool isWanted, const DeviceProperties &device, std::string_view options,
                           std::string_view module) {
  if (!isWanted)
    return;
  key = "dpcxx program 1\n";
  const auto add = [&](std::string_view input) {
    key.append(std::to_string(input.size())).append(":").append(input);
  };
  for (const std::string &input : {device.vendor, device.name, device.version, device.driverVersion,
                                   driverSettings(), processorFeatures()})
    add(input);
  std::ranges::for_each(device.extensions, add);
  add(options);
  add(module);
  if (const CacheEntry named(key); named.isWritable())
    entry = named;
}

} // namespace dpcxx::runtime::opencl
