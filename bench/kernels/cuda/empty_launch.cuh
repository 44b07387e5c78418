#pragma once

#include "../problems/submit.hpp"
#include "device.cuh"

#include <cuda.h>

namespace bench {

static __global__ void empty() {}

inline void checkDriver(CUresult status) { check(static_cast<cudaError_t>(status)); }

/// Times `cuLaunchKernel` itself, without the runtime library's share.
static void reportEmptyLaunches(cudaStream_t stream) {
  CUfunction function;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void *>(empty)));
  void *entry;
  check(
      cudaGetDriverEntryPointByVersion("cuLaunchKernel", &entry, CUDA_VERSION, cudaEnableDefault));
  const auto launchKernel = reinterpret_cast<decltype(&cuLaunchKernel)>(entry);
  reportSubmission(
      "submit",
      [&] { checkDriver(launchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr)); },
      [&] { check(cudaStreamSynchronize(stream)); });
}

} // namespace bench
