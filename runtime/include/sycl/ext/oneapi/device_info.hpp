// The information descriptors of the oneAPI and Intel extensions.
#pragma once

#include <sycl/id.hpp>
#include <sycl/info.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#define SYCL_EXT_ONEAPI_MAX_WORK_GROUP_QUERY 1
#define SYCL_EXT_INTEL_DEVICE_INFO 6
#define SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS 1
#define SYCL_KHR_MAX_WORK_GROUP_QUERIES 1

namespace sycl::ext::oneapi::info::device {
DPCXX_DESCRIPTOR(num_compute_units, std::size_t, const sycl::device &);
} // namespace sycl::ext::oneapi::info::device

namespace sycl::ext::oneapi::experimental::info::device {
DPCXX_DESCRIPTOR(max_global_work_groups, std::size_t, const sycl::device &);
template <int Dimensions> struct max_work_groups {
  using return_type = id<Dimensions>;
  static return_type query(const sycl::device &self) {
    return sycl::detail::limits_of<return_type>(sycl::detail::max_work_groups, self);
  }
};
} // namespace sycl::ext::oneapi::experimental::info::device

namespace sycl::khr::info::device {
using max_work_group_range_size = ext::oneapi::experimental::info::device::max_global_work_groups;
template <int Dimensions> struct max_work_group_range {
  using return_type = range<Dimensions>;
  static return_type query(const sycl::device &self) {
    return sycl::detail::limits_of<return_type>(sycl::detail::max_work_groups, self);
  }
};
} // namespace sycl::khr::info::device

namespace sycl::detail {

[[noreturn]] DPCXX_API void refuse_query(aspect needed);

/// Programs ask these after testing an aspect that none of our devices has. Without it, the
/// extension prescribes an exception.
template <typename Result, aspect Needed> struct guarded_descriptor {
  using return_type = Result;
  static return_type query(const device &) { refuse_query(Needed); }
};

} // namespace sycl::detail

namespace sycl::ext::intel::info::device {
DPCXX_DESCRIPTOR(free_memory, std::uint64_t, const sycl::device &);
DPCXX_DESCRIPTOR(device_id, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(pci_address, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(memory_clock_rate, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(memory_bus_width, std::uint32_t, const sycl::device &);
using gpu_eu_count =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_gpu_eu_count>;
using gpu_eu_simd_width =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_gpu_eu_simd_width>;
using gpu_slices = sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_gpu_slices>;
using gpu_subslices_per_slice =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_gpu_subslices_per_slice>;
using gpu_eu_count_per_subslice =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_gpu_eu_count_per_subslice>;
using gpu_hw_threads_per_eu =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_gpu_hw_threads_per_eu>;
using max_mem_bandwidth =
    sycl::detail::guarded_descriptor<std::uint64_t, aspect::ext_intel_max_mem_bandwidth>;
using uuid = sycl::detail::guarded_descriptor<std::array<unsigned char, 16>,
                                              aspect::ext_intel_device_info_uuid>;
} // namespace sycl::ext::intel::info::device
