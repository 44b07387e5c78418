// Information descriptors. `get_info<Descriptor>()` calls `Descriptor::query`, so a descriptor of
// the wrong class does not compile.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/detail/forward.hpp>
#include <sycl/detail/list.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#define DPCXX_DESCRIPTOR(name, Result, ...)                                                        \
  struct name {                                                                                    \
    using return_type = Result;                                                                    \
    DPCXX_API static ::sycl::detail::exported<return_type>::type query(__VA_ARGS__);               \
  }

namespace sycl::detail {

// Axis 0 is SYCL's last dimension.
DPCXX_API std::size_t max_work_items(const device &, int axis);
DPCXX_API std::size_t max_work_groups(const device &, int axis);

template <typename Result>
Result limits_of(std::size_t (*limit)(const device &, int), const device &self) {
  Result result;
  for (int axis = 0; axis < Result::dimensions; ++axis)
    result[Result::dimensions - 1 - axis] = limit(self, axis);
  return result;
}

} // namespace sycl::detail

namespace sycl::info {

enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain
};
enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class local_mem_type { none, local, global };
enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float
};
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };
enum class event_command_status { submitted, running, complete };

namespace platform {
DPCXX_DESCRIPTOR(profile, std::string, const sycl::platform &);
DPCXX_DESCRIPTOR(version, std::string, const sycl::platform &);
DPCXX_DESCRIPTOR(name, std::string, const sycl::platform &);
DPCXX_DESCRIPTOR(vendor, std::string, const sycl::platform &);
DPCXX_DESCRIPTOR(extensions, std::vector<std::string>, const sycl::platform &);
} // namespace platform

namespace context {
DPCXX_DESCRIPTOR(platform, sycl::platform, const sycl::context &);
DPCXX_DESCRIPTOR(devices, std::vector<sycl::device>, const sycl::context &);
DPCXX_DESCRIPTOR(atomic_memory_order_capabilities, std::vector<memory_order>,
                 const sycl::context &);
DPCXX_DESCRIPTOR(atomic_fence_order_capabilities, std::vector<memory_order>, const sycl::context &);
DPCXX_DESCRIPTOR(atomic_memory_scope_capabilities, std::vector<memory_scope>,
                 const sycl::context &);
DPCXX_DESCRIPTOR(atomic_fence_scope_capabilities, std::vector<memory_scope>, const sycl::context &);
} // namespace context

namespace device {
DPCXX_DESCRIPTOR(device_type, info::device_type, const sycl::device &);
DPCXX_DESCRIPTOR(vendor_id, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_compute_units, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_work_item_dimensions, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_work_group_size, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_num_sub_groups, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(sub_group_independent_forward_progress, bool, const sycl::device &);
DPCXX_DESCRIPTOR(sub_group_sizes, std::vector<std::size_t>, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_char, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_short, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_int, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_long, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_long_long, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_float, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_double, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_vector_width_half, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_char, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_short, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_int, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_long, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_long_long, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_float, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_double, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(native_vector_width_half, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_clock_frequency, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(address_bits, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_mem_alloc_size, std::uint64_t, const sycl::device &);
DPCXX_DESCRIPTOR(image_support, bool, const sycl::device &);
DPCXX_DESCRIPTOR(max_read_image_args, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_write_image_args, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(image2d_max_width, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(image2d_max_height, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(image3d_max_width, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(image3d_max_height, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(image3d_max_depth, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(image_max_buffer_size, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(image_max_array_size, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_samplers, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_parameter_size, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(mem_base_addr_align, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(half_fp_config, std::vector<fp_config>, const sycl::device &);
DPCXX_DESCRIPTOR(single_fp_config, std::vector<fp_config>, const sycl::device &);
DPCXX_DESCRIPTOR(double_fp_config, std::vector<fp_config>, const sycl::device &);
DPCXX_DESCRIPTOR(global_mem_cache_type, info::global_mem_cache_type, const sycl::device &);
DPCXX_DESCRIPTOR(global_mem_cache_line_size, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(global_mem_cache_size, std::uint64_t, const sycl::device &);
DPCXX_DESCRIPTOR(global_mem_size, std::uint64_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_constant_buffer_size, std::uint64_t, const sycl::device &);
DPCXX_DESCRIPTOR(max_constant_args, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(local_mem_type, info::local_mem_type, const sycl::device &);
DPCXX_DESCRIPTOR(local_mem_size, std::uint64_t, const sycl::device &);
DPCXX_DESCRIPTOR(error_correction_support, bool, const sycl::device &);
DPCXX_DESCRIPTOR(host_unified_memory, bool, const sycl::device &);
DPCXX_DESCRIPTOR(atomic_memory_order_capabilities, std::vector<memory_order>, const sycl::device &);
DPCXX_DESCRIPTOR(atomic_fence_order_capabilities, std::vector<memory_order>, const sycl::device &);
DPCXX_DESCRIPTOR(atomic_memory_scope_capabilities, std::vector<memory_scope>, const sycl::device &);
DPCXX_DESCRIPTOR(atomic_fence_scope_capabilities, std::vector<memory_scope>, const sycl::device &);
DPCXX_DESCRIPTOR(profiling_timer_resolution, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(is_endian_little, bool, const sycl::device &);
DPCXX_DESCRIPTOR(is_available, bool, const sycl::device &);
DPCXX_DESCRIPTOR(reference_count, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(is_compiler_available, bool, const sycl::device &);
DPCXX_DESCRIPTOR(is_linker_available, bool, const sycl::device &);
DPCXX_DESCRIPTOR(execution_capabilities, std::vector<execution_capability>, const sycl::device &);
DPCXX_DESCRIPTOR(queue_profiling, bool, const sycl::device &);
DPCXX_DESCRIPTOR(built_in_kernels, std::vector<std::string>, const sycl::device &);
DPCXX_DESCRIPTOR(built_in_kernel_ids, std::vector<kernel_id>, const sycl::device &);
DPCXX_DESCRIPTOR(platform, sycl::platform, const sycl::device &);
DPCXX_DESCRIPTOR(name, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(vendor, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(driver_version, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(profile, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(version, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(backend_version, std::string, const sycl::device &);
DPCXX_DESCRIPTOR(aspects, std::vector<aspect>, const sycl::device &);
DPCXX_DESCRIPTOR(extensions, std::vector<std::string>, const sycl::device &);
DPCXX_DESCRIPTOR(printf_buffer_size, std::size_t, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_interop_user_sync, bool, const sycl::device &);
DPCXX_DESCRIPTOR(parent_device, sycl::device, const sycl::device &);
DPCXX_DESCRIPTOR(partition_max_sub_devices, std::uint32_t, const sycl::device &);
DPCXX_DESCRIPTOR(partition_properties, std::vector<partition_property>, const sycl::device &);
DPCXX_DESCRIPTOR(partition_affinity_domains, std::vector<partition_affinity_domain>,
                 const sycl::device &);
DPCXX_DESCRIPTOR(partition_type_property, partition_property, const sycl::device &);
DPCXX_DESCRIPTOR(partition_type_affinity_domain, partition_affinity_domain, const sycl::device &);
DPCXX_DESCRIPTOR(usm_device_allocations, bool, const sycl::device &);
DPCXX_DESCRIPTOR(usm_host_allocations, bool, const sycl::device &);
DPCXX_DESCRIPTOR(usm_shared_allocations, bool, const sycl::device &);
DPCXX_DESCRIPTOR(usm_system_allocations, bool, const sycl::device &);
DPCXX_DESCRIPTOR(khr_clock_realtime_ratio, std::uint64_t, const sycl::device &);
template <int Dimensions = 3> struct max_work_item_sizes {
  using return_type = range<Dimensions>;
  static return_type query(const sycl::device &self) {
    return detail::limits_of<return_type>(detail::max_work_items, self);
  }
};
} // namespace device

namespace kernel {
DPCXX_DESCRIPTOR(num_args, std::uint32_t, const sycl::kernel &);
DPCXX_DESCRIPTOR(attributes, std::string, const sycl::kernel &);
DPCXX_DESCRIPTOR(function_name, std::string, const sycl::kernel &);
} // namespace kernel

namespace kernel_device_specific {
DPCXX_DESCRIPTOR(global_work_size, range<3>, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(work_group_size, std::size_t, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(compile_work_group_size, range<3>, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(preferred_work_group_size_multiple, std::size_t, const sycl::kernel &,
                 const sycl::device &);
DPCXX_DESCRIPTOR(private_mem_size, std::size_t, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(max_num_sub_groups, std::uint32_t, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(compile_num_sub_groups, std::uint32_t, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(max_sub_group_size, std::uint32_t, const sycl::kernel &, const sycl::device &);
DPCXX_DESCRIPTOR(compile_sub_group_size, std::uint32_t, const sycl::kernel &, const sycl::device &);
} // namespace kernel_device_specific

// Queues and events answer these with their own members.
namespace queue {
struct context {
  using return_type = sycl::context;
};
struct device {
  using return_type = sycl::device;
};
} // namespace queue

namespace event {
struct command_execution_status {
  using return_type = event_command_status;
};
} // namespace event

namespace event_profiling {
struct command_submit {
  using return_type = std::uint64_t;
};
struct command_start {
  using return_type = std::uint64_t;
};
struct command_end {
  using return_type = std::uint64_t;
};
} // namespace event_profiling

} // namespace sycl::info
