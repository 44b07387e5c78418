// What tests/mocks/gpu needs to know of this mock.
#pragma once

#include "runtime/src/backends/cuda/driver_api.hpp"

#define DPCXX_MOCK_EXPORTS(X) DPCXX_CUDA_FUNCTIONS(X) DPCXX_CUDA_HINTS(X)

namespace dpcxx::runtime::gpu::mock {

using Table = cuda::CudaDriver;
inline constexpr char SettingPrefix[] = "MOCK_CUDA_";
inline constexpr bool StartsOnFirstDevice = false;
inline constexpr unsigned DefaultSharedSize = 48 << 10, HostMemoryFlags = HostMemoryPortable;

} // namespace dpcxx::runtime::gpu::mock
