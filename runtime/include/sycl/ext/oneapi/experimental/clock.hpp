// Counters that kernels read. They never run backwards within their scope.
#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/exception.hpp>

#define SYCL_EXT_ONEAPI_CLOCK 1

namespace sycl::detail {
[[noreturn]] inline void refuse_clock_on_host() {
  throw_exception(errc::runtime, "a device clock can be read only in a kernel");
}
} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

/// The values are SPIR-V's.
enum class clock_scope : int { device = 1, work_group = 2, sub_group = 3 };

template <clock_scope Scope = clock_scope::sub_group> uint64_t clock() {
#ifdef __SYCL_DEVICE_ONLY__
  if constexpr (Scope == clock_scope::sub_group)
    return __dpcxx_clock_sub_group();
  else if constexpr (Scope == clock_scope::work_group)
    return __dpcxx_clock_work_group();
  else
    return __dpcxx_clock_device();
#else
  sycl::detail::refuse_clock_on_host();
#endif
}

} // namespace sycl::ext::oneapi::experimental
