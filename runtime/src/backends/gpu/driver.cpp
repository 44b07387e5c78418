#include "runtime/src/backends/gpu/driver.hpp"

#include <dlfcn.h>

namespace dpcxx::runtime::gpu {

bool Driver::isPageable(const void *address) const {
  unsigned type = 0;
  return getPointerAttribute(&type, PointerAttribute::MemoryType, address) != Status::Success ||
         type == 0;
}

std::string Driver::describe(Status status) const {
  const char *errorName = nullptr, *text = nullptr;
  getErrorName(status, &errorName);
  getErrorString(status, &text);
  if (!errorName || !text)
    return "error " + std::to_string(static_cast<int>(status));
  return std::string(errorName) + " (" + text + ")";
}

void Driver::fail(Status status, const char *action) const {
  const sycl::errc code = status == Status::OutOfMemory            ? sycl::errc::memory_allocation
                          : status == Status::LaunchOutOfResources ? sycl::errc::nd_range
                                                                   : sycl::errc::runtime;
  throw sycl::exception(code, std::string(name) + " could not " + action + ": " + describe(status));
}

void *Binder::find(const char *name, bool isRequired) const {
  void *const function = dlsym(library, name);
  if (!function && isRequired)
    throw sycl::exception(sycl::errc::runtime,
                          std::string(description) + " is too old: it lacks " + name);
  return function;
}

} // namespace dpcxx::runtime::gpu
