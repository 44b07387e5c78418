#pragma once

#include "runtime/src/commands/bindings.hpp"
#include "runtime/src/programs/foreign_kernel.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <utility>

namespace dpcxx::runtime {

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

  /// Throws if the queue cannot run the kernel in this shape.
  void prepare(const QueueState &, Arguments);
  void issue(Timeline &, const Bindings &);

private:
  std::shared_ptr<KernelState> kernel;
  sycl::detail::launch_shape shape;
  Arguments arguments;
};

} // namespace dpcxx::runtime
