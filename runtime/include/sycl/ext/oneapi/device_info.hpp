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

namespace sycl::ext::oneapi::experimental::info::device {
DPCXX_DESCRIPTOR(max_global_work_groups, std::size_t, const sycl::device &);
template <int Dimensions> struct max_work_groups {
  using return_type = id<Dimensions>;
  static return_type query(const sycl::device &self) {
    return sycl::detail::limits_of<return_type>(sycl::detail::max_work_groups, self);
  }
};
} // namespace sycl::ext::oneapi::experimental::info::device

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
using device_id = sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_device_id>;
using pci_address = sycl::detail::guarded_descriptor<std::string, aspect::ext_intel_pci_address>;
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
using memory_clock_rate =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_memory_clock_rate>;
using memory_bus_width =
    sycl::detail::guarded_descriptor<std::uint32_t, aspect::ext_intel_memory_bus_width>;
} // namespace sycl::ext::intel::info::device
