#include "runtime/src/programs/bundle_state.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/programs/kernel_resolution.hpp"

#include <algorithm>
#include <set>

namespace dpcxx::runtime {

bool imageHolds(const ImageRecord &image, const KernelRecord &kernel, const DeviceState *device) {
  auto position = std::ranges::find(image.kernels, &kernel);
  return position != image.kernels.end() &&
         (!device ||
          canRun(*device, image.image, image.image.kernels[position - image.kernels.begin()]));
}

bool BundleState::holds(const KernelRecord &kernel, const DeviceState *device) const {
  return std::ranges::any_of(images,
                             [&](const auto &image) { return imageHolds(*image, kernel, device); });
}

std::vector<sycl::kernel_id> kernelIdsOf(const std::vector<std::shared_ptr<ImageRecord>> &images) {
  std::vector<sycl::kernel_id> ids;
  std::set<const KernelRecord *> seen;
  for (const auto &image : images)
    for (KernelRecord *kernel : image->kernels)
      if (seen.insert(kernel).second)
        ids.emplace_back(sycl::detail::from_state, immortal(kernel));
  return ids;
}

void requireKernelIn(const BundleState &bundle, const abi::KernelHandle &handle,
                     const DeviceState &device) {
  const KernelRecord &kernel = ImageRegistry::instance().findBySymbol(handle);
  if (!bundle.holds(kernel, &device))
    fail(sycl::errc::kernel_not_supported,
         "The command group's kernel bundle does not hold the kernel '" + kernel.displayName +
             "' for the device '" + device.properties.name + "'.");
}

PreparedKernelPtr prepareKernel(const KernelState &kernel, DeviceState &device) {
  DeviceState *inContext = kernel.bundle->context->find(device);
  if (!inContext)
    fail(sycl::errc::invalid, "the device is not in the kernel's context");
  return kernel.foreign ? uncounted(kernel.foreign->on(*inContext))
                        : prepareKernel(*kernel.record, *inContext, &kernel.bundle->values);
}

PreparedKernelPtr prepareOnAnyDevice(const KernelState &kernel) {
  const auto &devices = kernel.bundle->devices;
  auto device = std::ranges::find_if(devices, [&](const DeviceState *each) {
    return kernel.foreign || kernel.bundle->holds(*kernel.record, each);
  });
  return prepareKernel(kernel, device == devices.end() ? *devices.front() : **device);
}

} // namespace dpcxx::runtime
