// Kernels that are made from OpenCL's.
#include "runtime/src/backends/opencl/program.hpp"
#include "runtime/src/backends/opencl/stream.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/interop/opencl/interop.hpp"
#include "runtime/src/programs/bundle_state.hpp"

#include <sycl/detail/opencl_objects.hpp>

#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <string>

using namespace dpcxx::runtime;
using namespace dpcxx::runtime::opencl;
using sycl::errc;
using sycl::detail::launch_kind;
using sycl::detail::launch_shape;

namespace {

template <typename Result> Result kernelInfo(cl_kernel kernel, cl_kernel_info name) {
  return query<Result>(api.clGetKernelInfo, kernel, name);
}

class UserKernel final : public ForeignKernel {
public:
  UserKernel(cl_kernel handle, const std::vector<DeviceState *> &devices)
      : handle(handle), name(kernelInfo<std::string>(handle, CL_KERNEL_FUNCTION_NAME)) {
    description.symbol = description.entry = description.displayName = name.c_str();
    size_t required[3] = {};
    check(api.clGetKernelWorkGroupInfo(handle, nativeOf(*devices.front()).id,
                                       CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof(required),
                                       required, nullptr),
          "query a kernel");
    std::ranges::copy(required, description.requiredWorkGroupSize);
    description.requiredWorkGroupDimensions = required[0] ? 3 : 0;
    for (DeviceState *device : devices) {
      check(api.clRetainKernel(handle), "share a kernel");
      OpenClKernel &kernel =
          kernels.emplace_back(nativeOf(*device), OwnedKernel(handle), description);
      prepared.emplace(device, PreparedKernel{kernel, description, nullptr, nullptr,
                                              kernelInfo<cl_program>(handle, CL_KERNEL_PROGRAM)});
    }
  }

  const PreparedKernel &on(const DeviceState &device) const override {
    const auto found = prepared.find(&device);
    if (found == prepared.end())
      fail(errc::kernel_not_supported, "The OpenCL kernel '" + name + "' was not built for '" +
                                           device.properties.name + "' in this context.");
    return found->second;
  }

  uint32_t argumentCount() const override {
    return kernelInfo<cl_uint>(handle, CL_KERNEL_NUM_ARGS);
  }
  std::string attributes() const override {
    return kernelInfo<std::string>(handle, CL_KERNEL_ATTRIBUTES);
  }

  void launch(DeviceState &device, Stream &stream, const launch_shape &shape,
              const std::map<int, KernelArgument> &arguments) override {
    // The arguments are the state of the handle, of which there may be several SYCL kernels.
    static auto &mutex = *new std::mutex;
    const std::lock_guard lock(mutex);
    for (const int index : accessorArguments)
      if (!arguments.contains(index))
        fail(errc::kernel_argument,
             "argument " + std::to_string(index) + " of the kernel '" + name +
                 "' was an accessor of an earlier command group, and must be set again");
    for (const auto &[index, argument] : arguments) {
      check(pass(index, argument, nativeOf(device)),
            ("set argument " + std::to_string(index) + " of the kernel '" + name + "'").c_str());
      if (argument.kind == KernelArgument::Kind::Memory)
        accessorArguments.insert(index);
      else
        accessorArguments.erase(index);
    }

    size_t required[3];
    std::ranges::copy(description.requiredWorkGroupSize, required);
    const size_t *local = shape.kind == launch_kind::nd_range ? shape.local
                          : required[0]                       ? required
                                                              : nullptr;
    enqueueKernel(stream, handle, shape.dimensions, shape.offset, shape.global, local);
  }

private:
  cl_int pass(cl_uint index, const KernelArgument &argument, OpenClDevice &device) const {
    void *pointer = argument.memory.get();
    switch (argument.kind) {
    case KernelArgument::Kind::Value:
      return api.clSetKernelArg(handle, index, argument.bytes.size(), argument.bytes.data());
    case KernelArgument::Kind::Local:
      return api.clSetKernelArg(handle, index, std::max<size_t>(argument.localSize, 1), nullptr);
    case KernelArgument::Kind::Memory:
      return api.clSetKernelArg(handle, index, sizeof(pointer), &pointer);
    case KernelArgument::Kind::Pointer:
      break;
    }
    std::memcpy(&pointer, argument.bytes.data(), sizeof(pointer));
    const auto passPointer = device.session().memory.passPointer;
    return passPointer ? passPointer(handle, index, pointer) : CL_INVALID_OPERATION;
  }

  cl_kernel handle;
  const std::string name;
  dpcxx::abi::Kernel description{};
  std::list<OpenClKernel> kernels;
  std::map<const DeviceState *, PreparedKernel> prepared;
  /// Their memory objects went with their commands.
  std::set<int> accessorArguments;
};

} // namespace

sycl::kernel dpcxx::runtime::opencl::kernelIn(const std::shared_ptr<BundleState> &bundle,
                                              cl_kernel native) {
  return {sycl::detail::from_state,
          std::make_shared<KernelState>(
              KernelState{bundle, nullptr, std::make_shared<UserKernel>(native, bundle->devices)})};
}

sycl::kernel sycl::detail::kernel_of_native(cl_kernel native, const context &owner) {
  return kernelIn(bundleOfKernel(native, owner), native);
}
