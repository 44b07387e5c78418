// sycl_ext_oneapi_work_group_memory: local memory that acts as a reference to one object or array.
#pragma once

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/local_accessor.hpp>

#define SYCL_EXT_ONEAPI_WORK_GROUP_MEMORY 1

namespace sycl::ext::oneapi::experimental {

struct indeterminate_t {};
inline constexpr indeterminate_t indeterminate{};

template <typename DataT, typename Properties = empty_properties_t> class work_group_memory {
  static constexpr bool is_unbounded = std::is_array_v<DataT> && std::extent_v<DataT> == 0;
  using element = std::conditional_t<is_unbounded, std::remove_extent_t<DataT>, DataT>;

public:
  using value_type = std::remove_all_extents_t<DataT>;
  static_assert(std::is_same_v<Properties, empty_properties_t>, "no property applies");

  work_group_memory(const indeterminate_t &) {}
  template <bool Bounded = !is_unbounded, std::enable_if_t<Bounded, int> = 0>
  work_group_memory(handler &group, const Properties & = {}) : m_memory(scalars_in(1), group) {}
  template <bool Unbounded = is_unbounded, std::enable_if_t<Unbounded, int> = 0>
  work_group_memory(std::size_t count, handler &group, const Properties & = {})
      : m_memory(scalars_in(count), group) {}

  DataT *operator&() const { return reinterpret_cast<DataT *>(m_memory.get_pointer().get()); }
  operator DataT &() const { return *operator&(); }
  template <typename T = DataT, std::enable_if_t<!std::is_array_v<T>, int> = 0>
  const work_group_memory &operator=(const DataT &value) const {
    *operator&() = value;
    return *this;
  }
  template <access::decorated IsDecorated = access::decorated::no>
  multi_ptr<value_type, addrspace_local, IsDecorated> get_multi_ptr() const {
    return m_memory.template get_multi_ptr<IsDecorated>();
  }

private:
  static range<1> scalars_in(std::size_t count) {
    return count * (sizeof(element) / sizeof(value_type));
  }

  local_accessor<value_type, 1> m_memory;
};

} // namespace sycl::ext::oneapi::experimental
