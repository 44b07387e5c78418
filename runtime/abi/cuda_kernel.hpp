// What the step `ptx` and the CUDA back end agree on, beyond gpu_kernel.hpp.
#pragma once

#include "runtime/abi/gpu_kernel.hpp"

namespace dpcxx::abi {

enum class ImageFormat : uint32_t;
inline constexpr ImageFormat FatbinaryFormat{2};

/// A kernel gets each word of its specialization constants from an instruction that the runtime can
/// edit: `mov.b32`, a register named by this prefix and the word's id, a comma and a decimal value.
inline constexpr char ConstantRegisterPrefix[] = "dpcxx_constant_";

/// Of one call to the driver's `vprintf`, beside the format.
inline constexpr unsigned MaxPrintfArguments = 32;

inline constexpr uint32_t CudaWarpSize = 32;

/// A kernel that begins by waiting for the one before it in its stream has a global variable, named
/// by its symbol and this suffix. The driver may start such a kernel early.
inline constexpr char EarlyStartSuffix[] = "_waits";

} // namespace dpcxx::abi
