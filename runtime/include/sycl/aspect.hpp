#pragma once

#include <type_traits>

namespace sycl {

enum class aspect : unsigned {
#define __SYCL_ASPECT(name, value) name = value,
#include <sycl/info/aspects.def>
#undef __SYCL_ASPECT
  // The oneAPI extension and the Khronos proposal describe the same clocks.
  ext_oneapi_clock_sub_group = khr_clock_sub_group,
  ext_oneapi_clock_work_group = khr_clock_work_group,
  ext_oneapi_clock_device = khr_clock_device,
  // The later names of the non-uniform groups.
  ext_oneapi_fragment = ext_oneapi_ballot_group,
  ext_oneapi_chunk = ext_oneapi_fixed_size_group,
  ext_oneapi_tangle = ext_oneapi_tangle_group,
};

// These hold for every set of targets, so that they agree in all files of a program.
template <aspect Aspect>
struct any_device_has : std::bool_constant<unsigned(Aspect) < 64 && Aspect != aspect::custom> {};
template <aspect Aspect>
struct all_devices_have : std::bool_constant<Aspect == aspect::usm_device_allocations ||
                                             Aspect == aspect::queue_profiling> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

} // namespace sycl
