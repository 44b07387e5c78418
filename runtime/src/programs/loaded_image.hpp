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

/// One image on one device.
///
/// Where specialization constants are compiled in, each set of values is a program of its own. Only
/// the last few are kept, beside those that a command or a kernel bundle holds. Each time that a
/// dropped set comes back, one more is kept, so that a program that cycles through some does not go
/// on compiling.
class LoadedImage {
public:
  LoadedImage(std::shared_ptr<ImageRecord> record, DeviceState &device)
      : record(std::move(record)), device(device) {}

  PreparedKernelPtr prepare(const abi::Kernel &, const SpecializationValues *);

private:
  using Bytes = std::vector<std::byte>;

  struct Variant {
    std::unique_ptr<Program> program;
    DeviceMemory constants;
    std::map<const abi::Kernel *, PreparedKernel> kernels;
  };

  Bytes layOutConstants(const SpecializationValues *) const;
  Variant load(const Bytes &constants);
  std::shared_ptr<Variant> specialize(const Bytes &constants);
  const PreparedKernel &kernelIn(Variant &, const abi::Kernel &);

  const std::shared_ptr<ImageRecord> record;
  DeviceState &device;
  std::mutex mutex;
  std::optional<ImageCode> code;
  std::optional<Variant> withDefaults;
  std::map<Bytes, std::weak_ptr<Variant>> specialized;
  /// The most recently used is last.
  std::vector<std::shared_ptr<Variant>> kept;
  size_t keptLimit = 4;
};

} // namespace dpcxx::runtime
