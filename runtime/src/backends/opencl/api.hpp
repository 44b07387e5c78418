// OpenCL through the system's loader, which is opened at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <sycl/exception.hpp>

#include <array>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace dpcxx::runtime::opencl {

// clang-format off
#define DPCXX_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) \
  X(clCreateCommandQueueWithProperties) X(clCreateContext) \
  X(clCreateKernel) X(clCreateProgramWithBinary) X(clCreateProgramWithIL) X(clCreateUserEvent) \
  X(clEnqueueBarrierWithWaitList) X(clEnqueueCopyBuffer) X(clEnqueueMapBuffer) \
  X(clEnqueueMarkerWithWaitList) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) \
  X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clFinish) X(clFlush) \
  X(clGetCommandQueueInfo) X(clGetContextInfo) X(clGetDeviceAndHostTimer) X(clGetDeviceIDs) \
  X(clGetDeviceInfo) X(clGetEventInfo) X(clGetEventProfilingInfo) \
  X(clGetExtensionFunctionAddressForPlatform) X(clGetKernelInfo) X(clGetKernelSubGroupInfo) \
  X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo) X(clGetPlatformIDs) X(clGetPlatformInfo) \
  X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clLinkProgram) X(clReleaseCommandQueue) \
  X(clReleaseContext) X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) \
  X(clReleaseProgram) X(clRetainCommandQueue) X(clRetainContext) X(clRetainEvent) \
  X(clRetainKernel) X(clRetainMemObject) X(clRetainProgram) X(clSetEventCallback) \
  X(clCompileProgram) X(clEnqueueCopyBufferToImage) X(clEnqueueCopyImageToBuffer) X(clGetImageInfo) \
  X(clCreateProgramWithSource) \
  X(clCreateImage) X(clEnqueueMapImage) \
  X(clSetKernelArg) X(clSetKernelExecInfo) X(clSetUserEventStatus) X(clWaitForEvents)
// clang-format on

struct Api {
#define DPCXX_DECLARE(name) decltype(&::name) name;
  DPCXX_OPENCL_FUNCTIONS(DPCXX_DECLARE)
#undef DPCXX_DECLARE
};

extern Api api;

/// Fills `api`. Returns why it could not, or nothing.
std::string openLoader();

/// Such as "CL_OUT_OF_RESOURCES (-5)".
std::string describe(cl_int status);

/// Throws an exception from which `sycl::opencl::get_error_code` gets the status.
[[noreturn]] void failWith(cl_int status, sycl::errc, const std::string &message);

/// Throws the exception that fits a failure.
void check(cl_int status, const char *action);

/// Holds one reference to an object. `Release` is a member of `Api`.
template <typename Handle, auto Release> class Owned {
public:
  Owned() = default;
  explicit Owned(Handle handle) : handle(handle) {}
  Owned(Owned &&other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  Owned &operator=(Owned &&other) noexcept {
    std::swap(handle, other.handle);
    return *this;
  }
  ~Owned() {
    if (handle)
      (api.*Release)(handle);
  }
  operator Handle() const { return handle; }

private:
  Handle handle = nullptr;
};

using OwnedContext = Owned<cl_context, &Api::clReleaseContext>;
using OwnedEvent = Owned<cl_event, &Api::clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, &Api::clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, &Api::clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, &Api::clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, &Api::clReleaseCommandQueue>;

/// Calls a `clGet*Info` function for a number, a vector or a string. The result is zero or empty
/// if the driver does not know the answer.
template <typename Result, typename Function, typename... Arguments>
Result query(Function get, Arguments... arguments) {
  Result result{};
  if constexpr (std::is_scalar_v<Result>) {
    return get(arguments..., sizeof(Result), &result, nullptr) == CL_SUCCESS ? result : Result{};
  } else {
    size_t size = 0;
    if (get(arguments..., 0, nullptr, &size) != CL_SUCCESS || size == 0)
      return result;
    result.resize(size / sizeof(result[0]));
    if (get(arguments..., size, result.data(), nullptr) != CL_SUCCESS)
      result.clear();
    if constexpr (std::is_same_v<Result, std::string>)
      result.erase(result.find_last_not_of(std::string(" \n\0", 3)) + 1);
    return result;
  }
}

template <typename Result> Result deviceInfo(cl_device_id device, cl_device_info name) {
  return query<Result>(api.clGetDeviceInfo, device, name);
}

bool isBuffer(cl_mem);
/// An image's width, height and depth, each at least 1.
std::array<size_t, 3> extentOf(cl_mem image);

std::vector<std::string> split(const std::string &text, char separator);

} // namespace dpcxx::runtime::opencl
