// What is special to Intel's GPUs: their architectures, and the code that was compiled for them.
#pragma once

#include "runtime/abi/image_table.hpp"
#include "runtime/src/backends/device_properties.hpp"
#include "runtime/src/backends/opencl/api.hpp"

#include <span>
#include <string_view>

namespace dpcxx::runtime::opencl {

/// `unknown` for any other device, and with a driver that does not tell.
sycl::ext::oneapi::experimental::architecture intelArchitectureOf(cl_device_id,
                                                                  const DeviceProperties &);

/// Of an image in either format, from 1. The higher is better.
unsigned rankOf(const abi::Image &, const DeviceProperties &);

/// The image's options, less those that are for other devices.
std::string buildOptionsFor(const abi::Image &, const DeviceProperties &);

struct ImageContents {
  std::span<const std::byte> spirV;
  /// Those that may fit the device, the likeliest first. The driver has the last word.
  std::vector<std::string_view> binaries;
};

ImageContents contentsOf(const abi::Image &, std::span<const std::byte> code,
                         const DeviceProperties &);

} // namespace dpcxx::runtime::opencl
