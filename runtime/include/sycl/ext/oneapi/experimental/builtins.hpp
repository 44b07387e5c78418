// `printf` in kernels.
#pragma once

#include <stdio.h>

namespace sycl::ext::oneapi::experimental {

/// The C function itself, so that the compiler sees each format string where it is written.
using ::printf;

} // namespace sycl::ext::oneapi::experimental
