#include "runtime/src/backends/cuda/driver_api.hpp"

#include "runtime/src/backends/exit_handlers.hpp"

#include <dlfcn.h>

namespace dpcxx::runtime::cuda {

Driver driver;

static constexpr char LibraryName[] = "libcuda.so.1";

template <typename Function> static void bind(void *library, const char *name, Function &function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (!function)
    throw sycl::exception(sycl::errc::runtime,
                          std::string("the NVIDIA driver is too old: it lacks ") + name);
}

template <typename... Parameters>
static void bindHint(void *library, const char *name, Status (*&function)(Parameters...)) {
  function = reinterpret_cast<Status (*)(Parameters...)>(dlsym(library, name));
  if (!function)
    function = [](Parameters...) { return Status::NotSupported; };
}

bool keepDriverUntilExit() {
  const bool wasLoaded = dlopen(LibraryName, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  if (void *const library = dlopen(LibraryName, RTLD_NOW | RTLD_LOCAL))
    ignoreExitHandlersOf(library);
  else
    dlerror();
  return !wasLoaded;
}

void loadDriver() {
  void *const library = dlopen(LibraryName, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    throw sycl::exception(sycl::errc::runtime,
                          std::string("no NVIDIA driver is installed (") + dlerror() + ")");
#define DPCXX_BIND_FUNCTION(member, name, ...) bind(library, #name, driver.member);
  DPCXX_CUDA_FUNCTIONS(DPCXX_BIND_FUNCTION)
#undef DPCXX_BIND_FUNCTION
#define DPCXX_BIND_HINT(member, name, ...) bindHint(library, #name, driver.member);
  DPCXX_CUDA_HINTS(DPCXX_BIND_HINT)
#undef DPCXX_BIND_HINT
  if (const Status status = driver.init(0); status != Status::Success)
    fail(status, "start");
}

std::string driverVersion() {
  int version = 0;
  driver.getVersion(&version);
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string describe(Status status) {
  const char *name = nullptr, *text = nullptr;
  driver.getErrorName(status, &name);
  driver.getErrorString(status, &text);
  if (!name || !text)
    return "error " + std::to_string(static_cast<int>(status));
  return std::string(name) + " (" + text + ")";
}

void fail(Status status, const char *action) {
  const sycl::errc code = status == Status::OutOfMemory            ? sycl::errc::memory_allocation
                          : status == Status::LaunchOutOfResources ? sycl::errc::nd_range
                                                                   : sycl::errc::runtime;
  throw sycl::exception(code, std::string("CUDA could not ") + action + ": " + describe(status));
}

} // namespace dpcxx::runtime::cuda
