// Rewrites the PTX of an image with what is known only at run time.
#pragma once

#include "runtime/abi/gpu_kernel.hpp"

#include <sycl/detail/kernel_abi.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dpcxx::runtime::cuda::ptx {

/// What a kernel can ask of a launch that is not cut into parts, beside its closure.
struct Shape {
  abi::LaunchInfo info;
  abi::GridPart part;
  uint32_t block[3], gridWidth;
};

/// Some launches of a kernel, each as its `Shape` followed by the start of its closure.
struct Profile {
  /// Those of the first.
  std::vector<uint8_t> bytes;
  /// Not zero where another launch has differed.
  std::vector<uint8_t> varies;
};

/// That up to eight bytes of a launch, counted as in a `Profile`, have a value.
struct Fact {
  uint32_t offset, size;
  uint64_t value;

  auto operator<=>(const Fact &) const = default;
};

struct Specialization {
  /// A module with the one kernel.
  std::string text;
  /// Given these, it computes what the original does.
  std::vector<Fact> guard;
  /// How many work-groups along x each of its blocks runs.
  uint32_t groupsPerBlock = 1;
};

struct Options {
  unsigned maxRegisters;
  size_t maxStatements;
  /// Work-groups share a block only if the launch keeps this many threads.
  uint64_t minThreads;
};

/// Compiles in the integers that did not vary. Nothing if that might change a result.
std::optional<Specialization> specialize(std::string_view module, std::string_view kernel,
                                         const Profile &, const Options &);

/// A module with the one kernel, which has few enough registers for work-groups of this size.
std::string withLaunchBound(std::string_view module, std::string_view kernel, size_t threads);

/// Sets each word of the specialization constants, by its id. Empty if all keep their defaults.
std::string withConstants(std::string_view module,
                          const std::function<uint32_t(uint32_t id)> &valueOf);

} // namespace dpcxx::runtime::cuda::ptx
