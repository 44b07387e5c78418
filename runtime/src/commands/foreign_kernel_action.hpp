#pragma once

#include "runtime/src/commands/bindings.hpp"
#include "runtime/src/programs/foreign_kernel.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <utility>

namespace dpcxx::runtime {

/// Without its memory. Throws unless it is a local or device accessor; takes null.
KernelArgument argumentFor(const AccessorState *);
KernelArgument argumentFor(const void *value, size_t size, bool isPointer);

/// The launch of a kernel from `make_kernel`.
class ForeignKernelAction {
public:
  struct Argument {
    KernelArgument value;
    /// The buffer accessor that gives `value` its memory, once the command is scheduled.
    std::optional<size_t> binding = {};
  };
  using Arguments = std::map<int, Argument>;

  ForeignKernelAction(std::shared_ptr<KernelState> kernel, const sycl::detail::launch_shape &shape)
      : kernel(std::move(kernel)), shape(shape) {}

  /// Throws if the device cannot run the kernel in this shape.
  void prepare(const DeviceState &, Arguments);
  void issue(Timeline &, const Bindings &) const;
  /// Throws like `prepare`.
  void reshape(const sycl::detail::launch_shape &, const DeviceState &);
  int dimensions() const { return shape.dimensions; }
  const char *nameOn(const DeviceState &) const;

  Arguments arguments;

private:
  std::shared_ptr<KernelState> kernel;
  sycl::detail::launch_shape shape;
};

} // namespace dpcxx::runtime
