#pragma once

#include "runtime/src/commands/bindings.hpp"
#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/prepared_kernel.hpp"

#include <sycl/detail/kernel_launch.hpp>
#include <sycl/detail/reduction_kernel.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace dpcxx::runtime {

bool isEmpty(const sycl::detail::launch_shape &);
/// Throws `errc::nd_range` unless the kernel can run in the work-groups of an nd-range.
void checkWorkGroups(const sycl::detail::launch_shape &, const PreparedKernel &,
                     const DeviceProperties &);

/// A kernel launch, with its own copy of the closure.
class KernelAction {
public:
  KernelAction(const sycl::detail::kernel_closure &, const sycl::detail::launch_shape &);

  void setReduction(const sycl::detail::reduction_needs &needs) { reduction = needs; }
  /// Places the local accessor whose word is at `offset` in the closure.
  void addLocalAccessor(size_t offset, const AccessorState &);
  void addBufferAccessor(size_t offset, size_t binding) { patches.push_back({offset, binding}); }

  /// Throws if the device cannot run the kernel in this shape.
  void prepare(ContextState &, DeviceState &, const SpecializationValues *);
  // These need a prepared launch.
  void issue(Timeline &, const Bindings &);
  /// The work-items that run, by axis.
  std::span<const size_t, 3> globalSize() const { return shape.global; }
  const void *library() const { return prepared->image->table.owner; }

  abi::KernelHandle &handle;

private:
  struct Patch {
    size_t offset, binding;
  };
  struct LocalAccessor {
    /// Only compared.
    const AccessorState *state;
    uint32_t units;
  };

  std::span<std::byte> closure();
  template <typename T> void write(size_t offset, const T &value);
  size_t reserveLocalMemory(size_t size, size_t alignment);
  void planReduction(const DeviceProperties &);

  sycl::detail::launch_shape shape;
  PreparedKernelPtr prepared;
  void *const *deviceGlobals = nullptr;
  std::vector<LocalAccessor> localAccessors;
  size_t localMemorySize = 0;
  std::optional<sycl::detail::reduction_needs> reduction;
  size_t reductionLeaves = 0;
  std::vector<Patch> patches;

  /// Most closures fit in `smallClosure`, and need no allocation.
  size_t closureSize;
  std::vector<std::byte> largeClosure;
  alignas(16) std::array<std::byte, 512> smallClosure;
};

} // namespace dpcxx::runtime
