// The answers to the information queries of platforms, contexts and devices.
#include "runtime/src/answers.hpp"
#include "runtime/src/api/image_formats.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/platform/aspects.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <sycl/ext/oneapi/device_info.hpp>
#include <sycl/ext/oneapi/experimental/composite_device.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/info.hpp>
#include <sycl/kernel.hpp>

#include <algorithm>
#include <bit>
#include <climits>

using namespace dpcxx::runtime;

#define ANSWER(Class, descriptor, ...)                                                             \
  Answer<descriptor> descriptor::query([[maybe_unused]] const sycl::Class &self) {                 \
    return toExported([&]() -> return_type { return __VA_ARGS__; }());                             \
  }
#define DEVICE(descriptor, ...) ANSWER(device, descriptor, __VA_ARGS__)
#define PROPERTY(descriptor, member) DEVICE(descriptor, propertiesOf(self).member)

namespace sycl {
namespace {

const DeviceProperties &propertiesOf(const device &self) { return state_of(self).properties; }

uint32_t vectorWidth(const device &self, size_t elementSize, bool supported = true) {
  return supported ? std::max<uint32_t>(1, propertiesOf(self).vectorBytes / elementSize) : 0;
}

std::vector<info::fp_config> floatingPoint(const DeviceProperties::FloatingPoint &has,
                                           bool supported = true) {
  using enum info::fp_config;
  const std::pair<info::fp_config, bool> answers[] = {{denorm, has.denormals},
                                                      {inf_nan, has.infinitiesAndNans},
                                                      {round_to_nearest, true},
                                                      {round_to_zero, has.roundToZero},
                                                      {round_to_inf, has.roundToInfinity},
                                                      {fma, has.fma}};
  std::vector<info::fp_config> list;
  for (const auto &[config, present] : answers)
    if (supported && present)
      list.push_back(config);
  return list;
}

template <typename Enum> std::vector<Enum> among(std::vector<Enum> all, uint32_t bits) {
  std::erase_if(all, [&](Enum each) { return !(bits >> unsigned(each) & 1); });
  return all;
}

std::vector<memory_order> ordersIn(uint32_t bits) {
  using enum memory_order;
  return among<memory_order>({relaxed, acquire, release, acq_rel, seq_cst}, bits);
}

std::vector<memory_scope> scopesIn(uint32_t bits) {
  return among<memory_scope>({memory_scope::work_item, memory_scope::sub_group,
                              memory_scope::work_group, memory_scope::device, memory_scope::system},
                             bits);
}

uint32_t commonTo(const context &self, uint32_t DeviceProperties::*capability) {
  uint32_t bits = ~0u;
  for (const DeviceState *each : state_of(self).devices)
    bits &= each->properties.*capability;
  return bits;
}

uint32_t maxSubGroups(const DeviceProperties &device) {
  return device.maxWorkGroupSize /
         (device.subGroupSizes.empty() ? 1 : std::ranges::min(device.subGroupSizes));
}

/// Programs keep these in signed integers, so a device without a limit reports the largest `int`.
std::array<size_t, 3> groupCounts(const device &self) {
  std::array<size_t, 3> counts = propertiesOf(self).maxGroupCounts;
  for (size_t &count : counts)
    count = std::min<size_t>(count, INT_MAX);
  return counts;
}

template <typename Result> Result onlyOnOpenCl(const sycl::device &self, Result answer) {
  if (self.get_backend() != backend::opencl)
    fail(errc::invalid, "only an OpenCL device answers this query");
  return answer;
}

template <typename Result> Result refuse(errc code, const char *message) { fail(code, message); }

} // namespace

namespace info::platform {
ANSWER(platform, profile, "FULL_PROFILE")
ANSWER(platform, version, state_of(self).native.version)
ANSWER(platform, name, state_of(self).native.name)
ANSWER(platform, vendor, state_of(self).native.vendor)
ANSWER(platform, extensions, state_of(self).native.extensions)
} // namespace info::platform

namespace info::context {
ANSWER(context, platform, self.get_platform())
ANSWER(context, devices, self.get_devices())
ANSWER(context, atomic_memory_order_capabilities,
       ordersIn(commonTo(self, &DeviceProperties::atomicOrders)))
ANSWER(context, atomic_fence_order_capabilities,
       ordersIn(commonTo(self, &DeviceProperties::fenceOrders)))
ANSWER(context, atomic_memory_scope_capabilities,
       scopesIn(commonTo(self, &DeviceProperties::atomicScopes)))
ANSWER(context, atomic_fence_scope_capabilities,
       scopesIn(commonTo(self, &DeviceProperties::fenceScopes)))
} // namespace info::context

namespace info::device {

DEVICE(device_type, self.is_gpu()   ? info::device_type::gpu
                    : self.is_cpu() ? info::device_type::cpu
                                    : info::device_type::accelerator)
DEVICE(platform, self.get_platform())
PROPERTY(name, name)
PROPERTY(vendor, vendor)
PROPERTY(vendor_id, vendorId)
PROPERTY(version, version)
PROPERTY(backend_version, version)
PROPERTY(driver_version, driverVersion)
PROPERTY(extensions, extensions)
DEVICE(profile, onlyOnOpenCl(self, "FULL_PROFILE"))
DEVICE(aspects, aspectsIn(state_of(self).aspects))
DEVICE(is_available, true)
// OpenCL's answer for a device that is never released.
DEVICE(reference_count, 1)
DEVICE(is_compiler_available, self.has(aspect::online_compiler))
DEVICE(is_linker_available, self.has(aspect::online_linker))
DEVICE(execution_capabilities, {onlyOnOpenCl(self, execution_capability::exec_kernel)})
DEVICE(preferred_interop_user_sync, onlyOnOpenCl(self, true))
DEVICE(built_in_kernels, {})
DEVICE(built_in_kernel_ids, {})

PROPERTY(max_compute_units, computeUnits)
PROPERTY(max_clock_frequency, clockMegahertz)
DEVICE(max_work_item_dimensions, 3)
PROPERTY(max_work_group_size, maxWorkGroupSize)
PROPERTY(sub_group_sizes, subGroupSizes)
DEVICE(max_num_sub_groups, maxSubGroups(propertiesOf(self)))
PROPERTY(sub_group_independent_forward_progress, subGroupsProgressIndependently)
PROPERTY(max_parameter_size, maxParameterSize)
// The least that any driver provides.
DEVICE(printf_buffer_size, size_t(1) << 20)

#define VECTOR_WIDTHS(type, ...)                                                                   \
  DEVICE(preferred_vector_width_##type, vectorWidth(self, __VA_ARGS__))                            \
  DEVICE(native_vector_width_##type, vectorWidth(self, __VA_ARGS__))
VECTOR_WIDTHS(char, 1)
VECTOR_WIDTHS(short, 2)
VECTOR_WIDTHS(int, 4)
VECTOR_WIDTHS(long, 8)
VECTOR_WIDTHS(long_long, 8)
VECTOR_WIDTHS(half, 2, self.has(aspect::fp16))
VECTOR_WIDTHS(float, 4)
VECTOR_WIDTHS(double, 8, self.has(aspect::fp64))

DEVICE(half_fp_config, floatingPoint(propertiesOf(self).halfConfig, self.has(aspect::fp16)))
DEVICE(single_fp_config, floatingPoint(propertiesOf(self).singleConfig))
DEVICE(double_fp_config, floatingPoint(propertiesOf(self).doubleConfig, self.has(aspect::fp64)))

DEVICE(address_bits, sizeof(void *) * CHAR_BIT)
DEVICE(is_endian_little, std::endian::native == std::endian::little)
DEVICE(mem_base_addr_align, 128 * CHAR_BIT)
PROPERTY(max_mem_alloc_size, maxAllocationSize)
PROPERTY(global_mem_size, globalMemorySize)
PROPERTY(global_mem_cache_size, cacheSize)
PROPERTY(global_mem_cache_line_size, cacheLineSize)
DEVICE(global_mem_cache_type, propertiesOf(self).cacheSize ? info::global_mem_cache_type::read_write
                                                           : info::global_mem_cache_type::none)
PROPERTY(local_mem_size, localMemorySize)
DEVICE(local_mem_type, propertiesOf(self).dedicatedLocalMemory ? info::local_mem_type::local
                                                               : info::local_mem_type::global)
// Constant buffers are ordinary global memory, reached through pointers in the closure.
PROPERTY(max_constant_buffer_size, maxAllocationSize)
DEVICE(max_constant_args, propertiesOf(self).maxParameterSize / 128)
PROPERTY(error_correction_support, errorCorrection)
PROPERTY(host_unified_memory, sharesHostMemory)
DEVICE(usm_device_allocations, self.has(aspect::usm_device_allocations))
DEVICE(usm_host_allocations, self.has(aspect::usm_host_allocations))
DEVICE(usm_shared_allocations, self.has(aspect::usm_shared_allocations))
DEVICE(usm_system_allocations, self.has(aspect::usm_system_allocations))
DEVICE(atomic_memory_order_capabilities, ordersIn(propertiesOf(self).atomicOrders))
DEVICE(atomic_fence_order_capabilities, ordersIn(propertiesOf(self).fenceOrders))
DEVICE(atomic_memory_scope_capabilities, scopesIn(propertiesOf(self).atomicScopes))
DEVICE(atomic_fence_scope_capabilities, scopesIn(propertiesOf(self).fenceScopes))

DEVICE(queue_profiling, self.has(aspect::queue_profiling))
PROPERTY(profiling_timer_resolution, timerResolutionNanoseconds)
PROPERTY(khr_clock_realtime_ratio, realtimeTicksPerSecond)

DEVICE(image_support, self.has(aspect::image))
// The least that SYCL allows, and what fits in 4 KiB of captures.
DEVICE(max_read_image_args, 128)
DEVICE(max_write_image_args, 128)
DEVICE(max_samplers, 128)
DEVICE(image_max_buffer_size, MaxImageExtents[0])
DEVICE(image2d_max_width, MaxImageExtents[1])
DEVICE(image2d_max_height, MaxImageExtents[1])
DEVICE(image3d_max_width, MaxImageExtents[2])
DEVICE(image3d_max_height, MaxImageExtents[2])
DEVICE(image3d_max_depth, MaxImageExtents[2])
DEVICE(image_max_array_size, 0)

DEVICE(parent_device, state_of(self).parent
                          ? toSycl(*state_of(self).parent)
                          : refuse<sycl::device>(errc::invalid, "the device is not a sub-device"))
PROPERTY(partition_max_sub_devices, maxSubDevices)
DEVICE(partition_properties, propertiesOf(self).maxSubDevices == 0
                                 ? return_type()
                                 : return_type{partition_property::partition_equally,
                                               partition_property::partition_by_counts})
DEVICE(partition_affinity_domains, {})
DEVICE(partition_type_property, state_of(self).partitionedBy)
DEVICE(partition_type_affinity_domain, partition_affinity_domain::not_applicable)

} // namespace info::device

namespace ext::oneapi::experimental::info::device {

DEVICE(max_global_work_groups, std::ranges::max(groupCounts(self)))
PROPERTY(architecture, knownArchitecture)
DEVICE(component_devices, {})
DEVICE(composite_device, refuse<sycl::device>(errc::invalid, "the device is no component"))

} // namespace ext::oneapi::experimental::info::device

bool device::ext_oneapi_architecture_is(ext::oneapi::experimental::architecture which) const {
  return propertiesOf(*this).knownArchitecture == which;
}
bool device::ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category category) const {
  return detail::category_of(propertiesOf(*this).knownArchitecture) == category;
}

namespace ext::oneapi::info::device {
PROPERTY(num_compute_units, computeUnits)
} // namespace ext::oneapi::info::device

namespace ext::intel::info::device {

static const DeviceProperties &propertiesWith(aspect needed, const sycl::device &self) {
  if (!self.has(needed))
    sycl::detail::refuse_query(needed);
  return propertiesOf(self);
}

DEVICE(device_id, propertiesWith(aspect::ext_intel_device_id, self).deviceId.value_or(0))
DEVICE(pci_address, propertiesWith(aspect::ext_intel_pci_address, self).pciAddress)
DEVICE(memory_clock_rate,
       propertiesWith(aspect::ext_intel_memory_clock_rate, self).memoryClockMegahertz)
DEVICE(memory_bus_width, propertiesWith(aspect::ext_intel_memory_bus_width, self).memoryBusBits)

} // namespace ext::intel::info::device

uint64_t ext::intel::info::device::free_memory::query(const sycl::device &self) {
  if (!self.has(aspect::ext_intel_free_memory))
    sycl::detail::refuse_query(aspect::ext_intel_free_memory);
  state_of(self).throwIfLost();
  return state_of(self).native.freeMemory();
}

size_t detail::max_work_items(const device &self, int axis) {
  return propertiesOf(self).maxWorkItemSizes[axis];
}
size_t detail::max_work_groups(const device &self, int axis) { return groupCounts(self)[axis]; }

void detail::refuse_query(aspect needed) {
  fail(errc::feature_not_supported,
       std::string("this query needs a device with the aspect ") + nameOf(needed));
}

} // namespace sycl
