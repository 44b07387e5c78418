#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace dpcxx::runtime::cuda {

inline constexpr uint32_t WarpSize = 32;

/// The work-group size for a plain range, by axis. It need not divide the range.
std::array<size_t, 3> chooseBlockShape(const uint64_t (&range)[3], size_t maxThreads,
                                       uint32_t multiprocessors);

} // namespace dpcxx::runtime::cuda
