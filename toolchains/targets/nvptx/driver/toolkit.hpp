// Finds the CUDA toolkit and this machine's GPUs.
#pragma once

#include "support/arguments.hpp"

#include <optional>

namespace dpcxx::nvptx {

struct CudaToolkit {
  std::string root, ptxas, fatbinary, libdevice;
  /// Oldest first; empty if ptxas does not say, and then any architecture is tried.
  Arguments architectures;
};

struct Facts {
  std::optional<CudaToolkit> toolkit;
  /// If there is no toolkit: where the search looked, and what each place lacked.
  std::string absence;
  /// What --offload-arch=native means.
  Arguments localArchitectures;
};

/// Leaves `localArchitectures` empty.
Facts findToolkit(const std::string &requestedPath);
std::string versionOf(const CudaToolkit &);
Arguments localGpuArchitectures();

} // namespace dpcxx::nvptx
