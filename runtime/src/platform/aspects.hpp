// A device's aspects, as a mask in which bit i stands for the aspect with value i.
#pragma once

#include "runtime/src/backends/backend.hpp"

#include <sycl/aspect.hpp>

#include <cstdint>
#include <vector>

namespace dpcxx::runtime {

/// Whether DPCXX_CPU_AS_GPU is on.
bool cpuActsAsGpu();

uint64_t aspectsOf(const DeviceProperties &, const Backend &);
std::vector<sycl::aspect> aspectsIn(uint64_t bits);
const char *nameOf(sycl::aspect);

} // namespace dpcxx::runtime
