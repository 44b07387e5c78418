// A *variant* is a kernel compiled again with the integers that its launches have in common.
//
// A launch takes the first variant whose guard holds. One that finds none joins a profile, and a
// full profile is compiled in the background. Variants are also stored on disk: a program that
// submits all its launches at once is done with that before the compiler, and gains from its
// second run on.
#pragma once

#include "runtime/src/backends/gpu/program.hpp"

#include <memory>
#include <string_view>

namespace dpcxx::runtime::cuda {

/// A further module with a kernel's code, which stays loaded for as long as the original.
class Recompiled {
public:
  /// The context must be current.
  Recompiled(gpu::Context &, const gpu::GpuKernel &original, const void *image, bool isPtx);
  ~Recompiled();
  Recompiled(const Recompiled &) = delete;
  Recompiled &operator=(const Recompiled &) = delete;

  gpu::opaque::Function *function = nullptr;

private:
  gpu::Context &context;
  gpu::opaque::Module *const module;
};

/// What variants are made from. The views must outlive every launch.
struct KernelSource {
  gpu::Context &context;
  const DeviceProperties &device;
  std::string_view ptx;
  /// False if no kernel of the module had any as it was loaded.
  bool hasStoredVariants;
};

class Variants {
public:
  /// Null if DPCXX_SPECIALIZE is "off". The context must be current.
  static std::unique_ptr<Variants> create(const gpu::GpuKernel &, const KernelSource &);
  virtual ~Variants() = default;

  /// May give the call another function. The context must be current.
  virtual void choose(gpu::KernelCall &, const Launch &) = 0;
};

} // namespace dpcxx::runtime::cuda
