#include <sycl/detail/architectures.hpp>
#include <sycl/detail/builtins.hpp>

extern "C" [[gnu::always_inline]] unsigned __dpcxx_architecture() noexcept {
#ifdef __x86_64__
  return unsigned(sycl::ext::oneapi::experimental::architecture::x86_64);
#else
  return unsigned(sycl::ext::oneapi::experimental::architecture::unknown);
#endif
}
