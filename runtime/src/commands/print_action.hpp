// The log in which a kernel leaves what it writes to a sycl::stream, and the printing of it.
#pragma once

#include "runtime/src/commands/bindings.hpp"

#include <span>

namespace dpcxx::runtime {

struct StreamLog {
  Requirement forKernel, forPrinting;
};

StreamLog makeStreamLog(size_t capacity, std::span<const size_t, 3> globalSize,
                        const DeviceProperties &);

/// Runs on the host. Each of its bindings is a log.
struct PrintAction {
  void issue(Timeline &, const Bindings &) const;
};

} // namespace dpcxx::runtime
