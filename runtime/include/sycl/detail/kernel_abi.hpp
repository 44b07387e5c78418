// What host code, device code and the runtime agree on to launch a kernel. These layouts are
// part of every linked program: fields are never moved or removed.
#pragma once

#include <stdint.h>

namespace dpcxx::abi {

/// The second argument of every kernel, after its closure. Like everything below the SYCL
/// classes, it counts in axes: axis 0 is the fastest, which is SYCL's last dimension.
struct LaunchInfo {
  /// The range the user asked for; a back end may launch more work-items than this.
  uint64_t range[3];
  /// The offset the user asked for, which only deprecated interfaces set.
  uint64_t offset[3];
  /// Device memory laid out as `Image::specializationConstants` says, where they are emulated.
  const void *specializationConstants;
  /// Device memory: the address of each of `Image::deviceGlobals`, in that order.
  void *const *deviceGlobals;
};

/// One for each kernel in host code. The compiler fills in `symbol`.
struct KernelHandle {
  /// Equals `Kernel::symbol` in the images that hold this kernel.
  const char *symbol;
  /// The `__dso_handle` of the program or shared library, whose images are searched first.
  const void *owner;
  /// The runtime's record of the kernel, so that only the first launch looks it up by name.
  void *resolved;
};

} // namespace dpcxx::abi
