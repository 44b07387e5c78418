// A thread that loads one word and ends leaves most of the memory's bandwidth unused.
#pragma once

#include "runtime/src/backends/cuda/ptx/syntax.hpp"

namespace dpcxx::runtime::cuda::ptx {

struct Grid {
  /// In work-groups. The result is valid only for this.
  uint32_t width;
  /// Of the whole launch. It only steers the choice.
  uint64_t threads;
};

/// Makes each block of a short kernel without loops run several neighbouring work-groups along x,
/// if `minThreads` threads remain. Returns how many; if 1, the kernel is as it was.
uint32_t coarsen(Entry &, Grid, uint64_t minThreads);

} // namespace dpcxx::runtime::cuda::ptx
