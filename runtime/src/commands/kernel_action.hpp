#pragma once

#include "runtime/src/commands/bindings.hpp"
#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/prepared_kernel.hpp"
#include "runtime/src/scheduler/issue_target.hpp"

#include <sycl/detail/kernel_launch.hpp>
#include <sycl/detail/reduction_kernel.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace dpcxx::runtime {

/// The bytes of a kernel's closure. Most need no allocation.
class Closure {
public:
  Closure(const void *object, size_t size)
      : size(size), large(size > Small ? new std::byte[size] : nullptr) {
    std::memcpy(data(), object, size);
  }
  Closure(const Closure &other) : Closure(other.bytes().data(), other.size) {}
  Closure &operator=(const Closure &) = delete;

  std::span<const std::byte> bytes() const { return {large ? large.get() : small, size}; }
  template <typename T> void write(size_t offset, const T &value) {
    std::memcpy(data() + offset, &value, sizeof value);
  }

private:
  static constexpr size_t Small = 512;
  std::byte *data() { return large ? large.get() : small; }

  size_t size;
  std::unique_ptr<std::byte[]> large;
  alignas(16) std::byte small[Small];
};

/// A kernel launch, with its own copy of the closure. Issuing it changes nothing in it.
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
  void issue(IssueTarget &, const Bindings &) const;
  /// Throws like `prepare`.
  void reshape(const sycl::detail::launch_shape &, const DeviceProperties &);
  int dimensions() const { return shape.dimensions; }
  const char *name() const { return prepared->description.displayName; }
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

  void fit(const DeviceProperties &);
  void launch(IssueTarget &, std::span<const std::byte> closure) const;
  size_t reserveLocalMemory(size_t size, size_t alignment);
  void planReduction(const DeviceProperties &);

  sycl::detail::launch_shape shape;
  sycl::detail::launch_options options;
  PreparedKernelPtr prepared;
  DeviceState *preparedFor = nullptr;
  void *const *deviceGlobals = nullptr;
  std::vector<LocalAccessor> localAccessors;
  /// With and without what `fit` adds to the accessors' needs.
  size_t localMemorySize = 0, accessorMemorySize = 0;
  std::optional<sycl::detail::reduction_needs> reduction;
  size_t reductionLeaves = 0;
  std::vector<Patch> patches;
  Closure closure;
};

} // namespace dpcxx::runtime
