// Finds ROCm's device libraries, lld, and this machine's GPUs.
#pragma once

#include "support/arguments.hpp"

namespace dpcxx::amdgpu {

/// What --rocm-path and --rocm-device-lib-path name.
struct RocmPaths {
  std::string root, libraryFolder;
};

struct Facts {
  /// Holds ocml.bc and ockl.bc; empty if no folder does.
  std::string libraryFolder;
  /// Where the search looked.
  Arguments searched;
  /// Empty if it is missing.
  std::string linker;
  /// What --offload-arch=native means.
  Arguments localArchitectures;
};

/// Leaves `localArchitectures` empty.
Facts findTools(const RocmPaths &);
Arguments localGpuArchitectures();

} // namespace dpcxx::amdgpu
