// A kernel that the user built with a back end's own interface.
#pragma once

#include "runtime/src/programs/prepared_kernel.hpp"

#include <sycl/detail/kernel_launch.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace dpcxx::runtime {

struct KernelArgument {
  enum class Kind { Value, Pointer, Memory, Local };
  Kind kind = Kind::Value;
  /// Of a value or a pointer.
  std::string bytes;
  /// From `Device::nativeMemory`.
  std::shared_ptr<void> memory;
  size_t localSize = 0;
};

class ForeignKernel {
public:
  virtual ~ForeignKernel() = default;
  /// Throws `errc::kernel_not_supported` unless the kernel was built for the device.
  virtual const PreparedKernel &on(const DeviceState &) const = 0;
  virtual uint32_t argumentCount() const = 0;
  virtual std::string attributes() const = 0;
  /// The arguments go by index. Those that are left out keep the values that they have.
  virtual void launch(DeviceState &, Stream &, const sycl::detail::launch_shape &,
                      const std::map<int, KernelArgument> &) = 0;
};

} // namespace dpcxx::runtime
