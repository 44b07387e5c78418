#include "runtime/src/backends/hip/library.hpp"

#include "runtime/src/backends/exit_handlers.hpp"
#include "runtime/src/environment.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace dpcxx::runtime::hip {

Library library;

namespace {

constexpr char LibraryVariable[] = "DPCXX_HIP_LIBRARY";
/// Older versions have other numbers and layouts.
constexpr const char *Sonames[] = {"libamdhip64.so.7", "libamdhip64.so.6"};

Library unguarded;
constinit std::atomic<bool> hasTried = false, isKept = false, isShutDown = false;

template <auto Member, typename... Parameters> Status guarded(Parameters... arguments) {
  if (isShutDown.load(std::memory_order_relaxed))
    return Status::Deinitialized;
  const Status status = (unguarded.*Member)(arguments...);
  if (status != Status::Success && status != Status::NotReady)
    unguarded.takeLastError();
  return status;
}

template <auto Member, typename... Parameters> void guard(Status (*&function)(Parameters...)) {
  function = guarded<Member, Parameters...>;
}

/// Null if there is none.
void *find() {
  constexpr int Mode = RTLD_NOW | RTLD_LOCAL;
  if (const std::string named = environment(LibraryVariable); !named.empty())
    return dlopen(named.c_str(), Mode);
  // The program's own HIP calls and libraries must meet the same streams and memory.
  for (const char *name : Sonames)
    if (void *const found = dlopen(name, Mode | RTLD_NOLOAD))
      return found;
  const std::string root = environment("ROCM_PATH");
  for (const std::string &folder :
       {root.empty() ? root : root + "/lib/", std::string(), std::string("/opt/rocm/lib/")})
    for (const char *name : Sonames)
      if (void *const found = dlopen((folder + name).c_str(), Mode))
        return found;
  return nullptr;
}

/// Takes no lock: a thread may come here from a constructor, with the loader's lock held.
void *open() {
  void *const found = find();
  if (found && !isKept.exchange(true)) {
    ignoreExitHandlersOf(found);
    if (void *const below = dlopen("libhsa-runtime64.so.1", RTLD_NOW | RTLD_NOLOAD))
      ignoreExitHandlersOf(below);
    // The static objects that the libraries have by now die after this.
    std::atexit([] { isShutDown = true; });
  }
  return found;
}

} // namespace

bool mayHaveGpu() {
  // The second is WSL's.
  return !environment(LibraryVariable).empty() || access("/dev/kfd", F_OK) == 0 ||
         access("/dev/dxg", F_OK) == 0;
}

void keepLibraryUntilExit() {
  if (hasTried.exchange(true) || !mayHaveGpu())
    return;
  open();
  dlerror();
}

void loadLibrary() {
  if (!mayHaveGpu())
    throw sycl::exception(sycl::errc::runtime,
                          "no AMD GPU driver is loaded (there is no /dev/kfd)");
  const Binder binder{open(), "the HIP library"};
  if (!binder.library)
    throw sycl::exception(sycl::errc::runtime,
                          std::string("ROCm 6 or 7 is not installed (") + dlerror() +
                              "); its package hip-runtime-amd has the library, and ROCM_PATH or " +
                              LibraryVariable + " names another place");
#define DPCXX_BIND_FUNCTION(member, name)                                                          \
  binder.bind(#name, unguarded.member);                                                            \
  guard<&Library::member>(library.member);
  DPCXX_HIP_FUNCTIONS(DPCXX_BIND_FUNCTION)
#undef DPCXX_BIND_FUNCTION
#define DPCXX_BIND_HINT(member, name)                                                              \
  binder.bindHint(#name, unguarded.member);                                                        \
  guard<&Library::member>(library.member);
  DPCXX_HIP_HINTS(DPCXX_BIND_HINT)
#undef DPCXX_BIND_HINT
  library.name = "HIP";
  if (const Status status = library.init(0); status != Status::Success)
    throw sycl::exception(sycl::errc::runtime,
                          "HIP could not start: " + library.describe(status) +
                              (access("/dev/kfd", R_OK | W_OK) != 0 && errno == EACCES
                                   ? "; /dev/kfd is only for the group 'render' or 'video'"
                                   : ""));
}

std::string libraryVersion() {
  int version = 0;
  library.getVersion(&version);
  return "HIP " + std::to_string(version / 10'000'000) + "." +
         std::to_string(version / 100'000 % 100);
}

} // namespace dpcxx::runtime::hip
