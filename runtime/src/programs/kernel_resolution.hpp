// Which image of a kernel a device runs, and the images that are loaded.
#pragma once

#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/prepared_kernel.hpp"

#include <optional>
#include <string>

namespace dpcxx::runtime {

/// In SYCL's order of dimensions, such as "4,64".
std::string requiredWorkGroupSizeText(const abi::Kernel &);
bool canRun(const DeviceState &, const abi::Image &, const abi::Kernel &);
/// Empty if the kernel has no image for the device, or needs what the device lacks.
std::optional<KernelImage> compatibleImage(const KernelRecord &, const DeviceState &);
PreparedKernelPtr prepareKernel(KernelRecord &, DeviceState &, const SpecializationValues *);

// The launches of what these unload must have finished.
void unload(const ImageRecord &);
/// Only for a device in a context of the user's.
void unloadFrom(const DeviceState &);

} // namespace dpcxx::runtime
