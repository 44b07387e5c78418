#include "runtime/src/opencl/api.hpp"

#include "runtime/src/backend.hpp"

#include <cstdlib>
#include <sstream>

namespace dpcxx::runtime::opencl {
namespace {

using Cause = BackendError::Cause;

struct Failure {
  cl_int status;
  const char *name;
  Cause cause;
};

#define FAILURE(status, cause) {status, #status, Cause::cause}
constexpr Failure Failures[] = {
    FAILURE(CL_DEVICE_NOT_AVAILABLE, Runtime),
    FAILURE(CL_COMPILER_NOT_AVAILABLE, Build),
    FAILURE(CL_MEM_OBJECT_ALLOCATION_FAILURE, Memory),
    FAILURE(CL_OUT_OF_RESOURCES, Runtime),
    FAILURE(CL_OUT_OF_HOST_MEMORY, Memory),
    FAILURE(CL_PROFILING_INFO_NOT_AVAILABLE, Runtime),
    FAILURE(CL_MEM_COPY_OVERLAP, Runtime),
    FAILURE(CL_BUILD_PROGRAM_FAILURE, Build),
    FAILURE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, Runtime),
    FAILURE(CL_INVALID_VALUE, Runtime),
    FAILURE(CL_INVALID_BINARY, Build),
    FAILURE(CL_INVALID_BUILD_OPTIONS, Build),
    FAILURE(CL_INVALID_PROGRAM_EXECUTABLE, Build),
    FAILURE(CL_INVALID_KERNEL_NAME, Build),
    FAILURE(CL_INVALID_MEM_OBJECT, Runtime),
    FAILURE(CL_INVALID_ARG_INDEX, KernelArgument),
    FAILURE(CL_INVALID_ARG_VALUE, KernelArgument),
    FAILURE(CL_INVALID_ARG_SIZE, KernelArgument),
    FAILURE(CL_INVALID_KERNEL_ARGS, KernelArgument),
    FAILURE(CL_INVALID_WORK_GROUP_SIZE, LaunchShape),
    FAILURE(CL_INVALID_WORK_ITEM_SIZE, LaunchShape),
    FAILURE(CL_INVALID_OPERATION, Runtime),
    FAILURE(CL_INVALID_GLOBAL_WORK_SIZE, LaunchShape),
};
#undef FAILURE

Failure failureOf(cl_int status) {
  for (const Failure &failure : Failures)
    if (failure.status == status)
      return failure;
  return {status, "OpenCL error", Cause::Runtime};
}

} // namespace

std::string describe(cl_int status) {
  return std::string(failureOf(status).name) + " (" + std::to_string(status) + ")";
}

void check(cl_int status, const char *action) {
  if (status != CL_SUCCESS)
    throw BackendError(failureOf(status).cause,
                       std::string("OpenCL could not ") + action + ": " + describe(status));
}

std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    if (!part.empty())
      parts.push_back(part);
  return parts;
}

std::string environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

} // namespace dpcxx::runtime::opencl
