// Which properties belong to which classes.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/image_accessor.hpp>
#include <sycl/properties.hpp>

#include <type_traits>

namespace sycl {
namespace detail {

template <typename Property, typename... Candidates>
using is_one_of = std::bool_constant<(std::is_same_v<Property, Candidates> || ...)>;

} // namespace detail

template <typename Property>
struct is_property_of<Property, queue>
    : detail::is_one_of<Property, property::queue::in_order, property::queue::enable_profiling,
                        ext::oneapi::property::queue::discard_events,
                        ext::intel::property::queue::immediate_command_list,
                        ext::intel::property::queue::no_immediate_command_list,
                        ext::oneapi::property::queue::priority_low,
                        ext::oneapi::property::queue::priority_normal,
                        ext::oneapi::property::queue::priority_high> {};

template <typename Property, typename T, int Dimensions, typename Allocator>
struct is_property_of<Property, buffer<T, Dimensions, Allocator>>
    : detail::is_one_of<Property, property::buffer::use_host_ptr, property::buffer::use_mutex,
                        property::buffer::context_bound> {};

template <typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
struct is_property_of<property::no_init, accessor<T, Dimensions, Mode, Target, IsPlaceholder>>
    : std::true_type {};

template <typename T, int Dimensions, access_mode Mode>
struct is_property_of<property::no_init, host_accessor<T, Dimensions, Mode>> : std::true_type {};

template <typename Property, int Dimensions, typename Allocator>
struct is_property_of<Property, unsampled_image<Dimensions, Allocator>>
    : detail::is_one_of<Property, property::image::use_host_ptr, property::image::use_mutex,
                        property::image::context_bound> {};
template <typename Property, int Dimensions, typename Allocator>
struct is_property_of<Property, sampled_image<Dimensions, Allocator>>
    : is_property_of<Property, unsampled_image<Dimensions, Allocator>> {};

template <typename T, int Dimensions, access_mode Mode, image_target Target>
struct is_property_of<property::no_init, unsampled_image_accessor<T, Dimensions, Mode, Target>>
    : std::true_type {};
template <typename T, int Dimensions, access_mode Mode>
struct is_property_of<property::no_init, host_unsampled_image_accessor<T, Dimensions, Mode>>
    : std::true_type {};

} // namespace sycl
