#include <sycl/detail/architectures.hpp>
#include <sycl/detail/builtins.hpp>

extern "C" [[gnu::always_inline]] unsigned __dpcxx_architecture() noexcept {
  return unsigned(sycl::ext::oneapi::experimental::architecture::unknown);
}
