#include "runtime/src/backends/opencl/api.hpp"

#include "runtime/src/backends/backend.hpp"

#include <algorithm>
#include <sstream>

#include <dlfcn.h>

namespace dpcxx::runtime::opencl {
namespace {

struct Failure {
  cl_int status;
  const char *name;
  sycl::errc code;
};

#define FAILURE(status, code) {status, #status, sycl::errc::code}
constexpr Failure Failures[] = {
    FAILURE(CL_DEVICE_NOT_AVAILABLE, runtime),
    FAILURE(CL_COMPILER_NOT_AVAILABLE, build),
    FAILURE(CL_MEM_OBJECT_ALLOCATION_FAILURE, memory_allocation),
    FAILURE(CL_OUT_OF_RESOURCES, runtime),
    FAILURE(CL_OUT_OF_HOST_MEMORY, memory_allocation),
    FAILURE(CL_PROFILING_INFO_NOT_AVAILABLE, runtime),
    FAILURE(CL_MEM_COPY_OVERLAP, runtime),
    FAILURE(CL_BUILD_PROGRAM_FAILURE, build),
    FAILURE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, runtime),
    FAILURE(CL_INVALID_VALUE, runtime),
    FAILURE(CL_INVALID_BINARY, build),
    FAILURE(CL_INVALID_BUILD_OPTIONS, build),
    FAILURE(CL_INVALID_PROGRAM_EXECUTABLE, build),
    FAILURE(CL_INVALID_KERNEL_NAME, build),
    FAILURE(CL_INVALID_MEM_OBJECT, runtime),
    FAILURE(CL_INVALID_ARG_INDEX, kernel_argument),
    FAILURE(CL_INVALID_ARG_VALUE, kernel_argument),
    FAILURE(CL_INVALID_ARG_SIZE, kernel_argument),
    FAILURE(CL_INVALID_KERNEL_ARGS, kernel_argument),
    FAILURE(CL_INVALID_WORK_GROUP_SIZE, nd_range),
    FAILURE(CL_INVALID_WORK_ITEM_SIZE, nd_range),
    FAILURE(CL_INVALID_OPERATION, runtime),
    FAILURE(CL_INVALID_GLOBAL_WORK_SIZE, nd_range),
};
#undef FAILURE

Failure failureOf(cl_int status) {
  for (const Failure &failure : Failures)
    if (failure.status == status)
      return failure;
  return {status, "OpenCL error", sycl::errc::runtime};
}

} // namespace

Api api;

std::string openLoader() {
  void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (!loader)
    return std::string("no OpenCL loader: ") + dlerror();
#define DPCXX_BIND(name)                                                                           \
  if (!(api.name = reinterpret_cast<decltype(api.name)>(dlsym(loader, #name))))                    \
    return "the OpenCL loader lacks " #name;
  DPCXX_OPENCL_FUNCTIONS(DPCXX_BIND)
#undef DPCXX_BIND
  return "";
}

bool isBuffer(cl_mem memory) {
  return query<cl_mem_object_type>(api.clGetMemObjectInfo, memory, CL_MEM_TYPE) ==
         CL_MEM_OBJECT_BUFFER;
}

std::array<size_t, 3> extentOf(cl_mem image) {
  const auto along = [&](cl_image_info name) {
    return std::max<size_t>(query<size_t>(api.clGetImageInfo, image, name), 1);
  };
  return {along(CL_IMAGE_WIDTH), along(CL_IMAGE_HEIGHT), along(CL_IMAGE_DEPTH)};
}

std::string describe(cl_int status) {
  return std::string(failureOf(status).name) + " (" + std::to_string(status) + ")";
}

void failWith(cl_int status, sycl::errc code, const std::string &message) {
  sycl::exception error(code, message);
  native_code_of(error) = status;
  throw error;
}

void check(cl_int status, const char *action) {
  if (status != CL_SUCCESS)
    failWith(status, failureOf(status).code,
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

} // namespace dpcxx::runtime::opencl
