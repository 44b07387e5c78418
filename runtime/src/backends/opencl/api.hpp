// OpenCL without a loader library: every object of an installable client driver begins with a
// pointer to the driver's table of functions.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace dpcxx::runtime::opencl {

inline const cl_icd_dispatch &api(const void *object) {
  return **static_cast<const cl_icd_dispatch *const *>(object);
}

/// Such as "CL_OUT_OF_RESOURCES (-5)".
std::string describe(cl_int status);

/// Throws the exception that fits a failure.
void check(cl_int status, const char *action);

/// Holds one reference to an object. `Release` is a member of `cl_icd_dispatch`.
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
      (api(handle).*Release)(handle);
  }
  operator Handle() const { return handle; }

private:
  Handle handle = nullptr;
};

using OwnedEvent = Owned<cl_event, &cl_icd_dispatch::clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, &cl_icd_dispatch::clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, &cl_icd_dispatch::clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, &cl_icd_dispatch::clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, &cl_icd_dispatch::clReleaseCommandQueue>;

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
  return query<Result>(api(device).clGetDeviceInfo, device, name);
}

std::vector<std::string> split(const std::string &text, char separator);

} // namespace dpcxx::runtime::opencl
