#pragma once

#include <sycl/detail/counted_pointer.hpp>
#include <sycl/exception.hpp>

#include <memory>
#include <type_traits>

namespace sycl {
namespace detail {

/// Identifies a property's type across shared libraries.
enum class property_kind : unsigned {
  in_order,
  enable_profiling,
  use_host_ptr,
  use_mutex,
  context_bound,
  no_init,
  initialize_to_identity,
  // Advice that cannot change a result.
  discard_events,
  priority_low,
  priority_normal,
  priority_high,
  device_read_only,
  immediate_command_list,
  no_immediate_command_list,
  // Of command graphs and their nodes.
  no_cycle_check,
  assume_buffer_outlives_graph,
  updatable,
  graph_profiling,
  depends_on,
  depends_on_all_leaves,
  // Of memory pools.
  initial_threshold,
  maximum_size,
  read_only_pool,
  zero_init,
};

struct any_property {};
template <property_kind Kind> struct property_base : any_property {
  static constexpr property_kind kind = Kind;
};

} // namespace detail

template <typename Property>
struct is_property : std::bool_constant<__is_base_of(detail::any_property, Property)> {};
template <typename Property> inline constexpr bool is_property_v = is_property<Property>::value;

template <typename Property, typename SyclObject> struct is_property_of : std::false_type {};
template <typename Property, typename SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

/// Allocates only for properties that hold a value.
class property_list {
public:
  property_list() = default;
  template <typename... Properties,
            typename = std::enable_if_t<(is_property<Properties>::value && ...)>>
  property_list(Properties... properties) {
    (add(properties), ...);
  }

  template <typename Property> bool has_property() const noexcept {
    return m_kinds >> unsigned(Property::kind) & 1;
  }

  template <typename Property> Property get_property() const {
    if (!has_property<Property>())
      detail::throw_exception(errc::invalid, "the object was not made with this property");
    if constexpr (std::is_empty_v<Property>)
      return Property();
    else
      return *static_cast<const Property *>(find_value(Property::kind));
  }

private:
  template <typename Property> void add(const Property &property) {
    m_kinds |= 1ull << unsigned(Property::kind);
    if constexpr (!std::is_empty_v<Property>)
      add_value(Property::kind, std::make_shared<Property>(property));
  }
  DPCXX_API void add_value(detail::property_kind, std::shared_ptr<void>);
  DPCXX_API const void *find_value(detail::property_kind) const;

  unsigned long long m_kinds = 0;
  detail::counted_pointer m_values;
};

} // namespace sycl
