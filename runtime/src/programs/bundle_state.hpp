// The state behind sycl::kernel_bundle and sycl::kernel.
#pragma once

#include "runtime/src/programs/foreign_kernel.hpp"
#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/prepared_kernel.hpp"

#include <sycl/kernel_bundle.hpp>

#include <memory>

#include <vector>

namespace dpcxx::runtime {

struct BundleState {
  std::shared_ptr<ContextState> context;
  std::vector<DeviceState *> devices;
  std::vector<std::shared_ptr<ImageRecord>> images;
  SpecializationValues values;
  /// The user's native programs. Their kernels have no ids.
  std::vector<std::shared_ptr<void>> foreignPrograms;
  /// Compiles and links them, as far as the state needs. Null if there are none.
  void (*buildForeignPrograms)(BundleState &, sycl::bundle_state) = nullptr;
  /// Keeps the specialized programs of an executable bundle from being dropped.
  std::vector<PreparedKernelPtr> loadedKernels;

  /// `images` again, as an array of `sycl::device_image` for the iterators.
  std::shared_ptr<const void> imageHandles;

  /// With a device, only images that it can run count.
  bool holds(const KernelRecord &, const DeviceState * = nullptr) const;
};

/// With a device, only if that can run the kernel.
bool imageHolds(const ImageRecord &, const KernelRecord &, const DeviceState *);
/// Throws `errc::kernel_not_supported` unless the bundle holds the kernel for the device.
void requireKernelIn(const BundleState &, const abi::KernelHandle &, const DeviceState &);

struct KernelState {
  std::shared_ptr<BundleState> bundle;
  /// One of the two is null.
  KernelRecord *record;
  std::shared_ptr<ForeignKernel> foreign;
};

PreparedKernelPtr prepareKernel(const KernelState &, DeviceState &);
/// For questions about the kernel that name no device.
PreparedKernelPtr prepareOnAnyDevice(const KernelState &);

/// Without repetitions, in the order of the images.
std::vector<sycl::kernel_id> kernelIdsOf(const std::vector<std::shared_ptr<ImageRecord>> &);

} // namespace dpcxx::runtime
