// The Khronos proposal for device clocks. Provisional: it has no agreed text yet.
#pragma once

#include <sycl/ext/oneapi/experimental/clock.hpp>
#include <sycl/vec.hpp>

namespace sycl::khr {

using ext::oneapi::experimental::clock;
using ext::oneapi::experimental::clock_scope;

/// Ticks at `info::device::khr_clock_realtime_ratio`. One clock serves every scope.
template <clock_scope Scope> uint64_t clock_realtime() {
#ifdef __SYCL_DEVICE_ONLY__
  return __dpcxx_clock_realtime();
#else
  sycl::detail::refuse_clock_on_host();
#endif
}

/// The low half comes first.
template <clock_scope Scope> vec<uint32_t, 2> clock_realtime_2x32() {
  const uint64_t ticks = clock_realtime<Scope>();
  return {static_cast<uint32_t>(ticks), static_cast<uint32_t>(ticks >> 32)};
}

} // namespace sycl::khr
