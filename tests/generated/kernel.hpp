#pragma once

#include "tests/generated/memory.hpp"

#include <functional>
#include <string>

namespace dpcxx::generated {

struct Kernel {
  /// Defines the function `submitSEED` of a `Launch`.
  std::string source;
  u32 n;
  /// Does on the host what the kernel does, in the sub-groups that `Memory::positions` gives.
  /// Throws if those are not sub-groups that SYCL allows.
  std::function<void(Memory &)> interpret;
};

/// A kernel depends on nothing but its seed, so a failure can be repeated alone.
Kernel generateKernel(uint64_t seed);

} // namespace dpcxx::generated
