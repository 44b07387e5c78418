#pragma once

#include <type_traits>

/// Each aspect and its value, which is also its bit in a kernel's `requiredAspects`.
#define DPCXX_ASPECTS(X)                                                                           \
  X(cpu, 1)                                                                                        \
  X(gpu, 2)                                                                                        \
  X(accelerator, 3)                                                                                \
  X(custom, 4)                                                                                     \
  X(fp16, 5)                                                                                       \
  X(fp64, 6)                                                                                       \
  X(image, 9)                                                                                      \
  X(online_compiler, 10)                                                                           \
  X(online_linker, 11)                                                                             \
  X(queue_profiling, 12)                                                                           \
  X(usm_device_allocations, 13)                                                                    \
  X(usm_host_allocations, 14)                                                                      \
  X(usm_shared_allocations, 15)                                                                    \
  X(usm_system_allocations, 17)                                                                    \
  X(ext_intel_pci_address, 18)                                                                     \
  X(ext_intel_gpu_eu_count, 19)                                                                    \
  X(ext_intel_gpu_eu_simd_width, 20)                                                               \
  X(ext_intel_gpu_slices, 21)                                                                      \
  X(ext_intel_gpu_subslices_per_slice, 22)                                                         \
  X(ext_intel_gpu_eu_count_per_subslice, 23)                                                       \
  X(ext_intel_max_mem_bandwidth, 24)                                                               \
  X(usm_atomic_host_allocations, 26)                                                               \
  X(usm_atomic_shared_allocations, 27)                                                             \
  X(atomic64, 28)                                                                                  \
  X(ext_intel_device_info_uuid, 29)                                                                \
  X(host_debuggable, 32)                                                                           \
  X(ext_intel_gpu_hw_threads_per_eu, 33)                                                           \
  X(ext_intel_free_memory, 35)                                                                     \
  X(ext_intel_device_id, 36)                                                                       \
  X(ext_intel_memory_clock_rate, 37)                                                               \
  X(ext_intel_memory_bus_width, 38)                                                                \
  X(emulated, 39)                                                                                  \
  X(khr_clock_sub_group, 40)                                                                       \
  X(khr_clock_work_group, 41)                                                                      \
  X(khr_clock_device, 42)                                                                          \
  X(khr_clock_realtime, 43)                                                                        \
  X(khr_vendor_provided_clock_realtime, 44)

namespace sycl {

enum class aspect : unsigned {
#define DPCXX_ENUMERATOR(name, value) name = value,
  DPCXX_ASPECTS(DPCXX_ENUMERATOR)
#undef DPCXX_ENUMERATOR
  // The oneAPI extension and the Khronos proposal describe the same clocks.
  ext_oneapi_clock_sub_group = khr_clock_sub_group,
  ext_oneapi_clock_work_group = khr_clock_work_group,
  ext_oneapi_clock_device = khr_clock_device,
};

// These hold for every set of targets, so that they agree in all files of a program.
template <aspect Aspect>
struct any_device_has : std::bool_constant<Aspect != aspect::custom && Aspect != aspect::image> {};
template <aspect Aspect>
struct all_devices_have : std::bool_constant<Aspect == aspect::usm_device_allocations ||
                                             Aspect == aspect::queue_profiling> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

} // namespace sycl
