// What tests/mocks/gpu needs to know of this mock.
#pragma once

#include "runtime/src/backends/hip/library_api.hpp"

#define DPCXX_MOCK_EXPORTS(X) DPCXX_HIP_FUNCTIONS(X) DPCXX_HIP_HINTS(X)

namespace dpcxx::runtime::gpu::mock {

using Table = hip::Library;
inline constexpr char SettingPrefix[] = "MOCK_HIP_";
inline constexpr bool StartsOnFirstDevice = true;
/// Without the second flag, host memory is not coherent.
inline constexpr unsigned DefaultSharedSize = 64 << 10,
                          HostMemoryFlags = HostMemoryPortable | HostMemoryMapped;

} // namespace dpcxx::runtime::gpu::mock
