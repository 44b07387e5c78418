// Kernels are compiled in the host pass too, where the device built-ins do not exist.
#pragma once

#include <sycl/detail/builtins.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#define DPCXX_DEVICE_OR_HOST(on_device, on_host) (on_device)
#else
/// Only for scalars and `void`, whose dead branch is never emitted, even unoptimised. It counts as
/// a use of the variables in it.
#define DPCXX_DEVICE_OR_HOST(on_device, on_host) (true ? (on_host) : (on_device))
#endif

#define DPCXX_ON_DEVICE(statement) DPCXX_DEVICE_OR_HOST(statement, void())

#define DPCXX_INLINE inline __attribute__((always_inline))
