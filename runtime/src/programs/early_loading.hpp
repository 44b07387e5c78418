#pragma once

#include "runtime/src/platform/platform_model.hpp"

namespace dpcxx::runtime {

/// Where loading a kernel waits for those that are running, this loads a small program's kernels
/// while none is. Only a device's first call does anything. A failure is left for the launch to
/// report.
void loadEarly(DeviceState &);

} // namespace dpcxx::runtime
