#include "runtime/src/backends/opencl/compiler_lifetime.hpp"

#include "runtime/src/errors.hpp"

#include <atomic>
#include <cstdlib>

namespace dpcxx::runtime::opencl {

static constinit std::atomic<bool> isGone = false;

void noteCompilerUse() {
  std::atexit([] { isGone = true; });
}

void requireCompiler() {
  if (isGone)
    fail(sycl::errc::runtime,
         "The OpenCL driver cannot compile a kernel now: the program is exiting, and the driver's "
         "static objects are destroyed. Run the kernel once before main returns, or choose another "
         "device, such as native_cpu.");
}

} // namespace dpcxx::runtime::opencl
