// Facts about the build that the step `ptx` turns into constants.
#pragma once

namespace dpcxx::nvptx {

/// Like `__nvvm_reflect`, which Clang would answer as it builds this library.
int setting(const char *name) noexcept __asm__("__dpcxx_nvptx_setting");

/// Whether fences are weaker than `membar`, as they can be from sm_70 on.
[[gnu::always_inline]] inline bool hasMemoryModel() { return setting("__CUDA_ARCH") >= 700; }

/// Whether atomics can reach the whole system, as they can from sm_60 on.
[[gnu::always_inline]] inline bool hasSystemAtomics() { return setting("__CUDA_ARCH") >= 600; }

/// Whether there is `redux.sync`, as there is from sm_80 on.
[[gnu::always_inline]] inline bool hasWarpReductions() { return setting("__CUDA_ARCH") >= 800; }

[[gnu::always_inline]] inline bool isFastMath() { return setting("__DPCXX_FAST_MATH") != 0; }

} // namespace dpcxx::nvptx
