#include "runtime/devicelib/nvptx/settings.hpp"

#include <sycl/detail/architectures.hpp>
#include <sycl/detail/builtins.hpp>

extern "C" [[gnu::always_inline]] unsigned __dpcxx_architecture() noexcept {
  return unsigned(sycl::detail::nvidia_architecture(dpcxx::nvptx::setting("__CUDA_ARCH")));
}
