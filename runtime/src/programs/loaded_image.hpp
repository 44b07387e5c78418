#pragma once

#include "runtime/src/backends/image_code.hpp"
#include "runtime/src/programs/device_variables.hpp"
#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/prepared_kernel.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace dpcxx::runtime {

/// One image on one device, with every set of specialization constants that it has run with.
class LoadedImage {
public:
  LoadedImage(const ImageRecord &record, DeviceState &device)
      : image(record.image), owner(record.table.owner), device(device) {}

  const PreparedKernel &prepare(const abi::Kernel &, const SpecializationValues *);

private:
  using Bytes = std::vector<std::byte>;

  struct Variant {
    /// Shared by all variants, unless the device compiles the constants in.
    std::shared_ptr<Program> program;
    DeviceMemory constants;
    std::map<const abi::Kernel *, PreparedKernel> kernels;
  };

  Bytes layOutConstants(const SpecializationValues *) const;
  DeviceMemory uploadGlobalAddresses() const;
  Variant makeVariant(const Bytes &constants);

  const abi::Image &image;
  const void *owner;
  DeviceState &device;
  std::mutex mutex;
  std::optional<ImageCode> code;
  DeviceMemory globalAddresses;
  std::map<Bytes, Variant> variants;
};

} // namespace dpcxx::runtime
