#pragma once

#include <sycl/accessor.hpp>

#include <functional>
#include <type_traits>

namespace sycl {
namespace detail {

template <typename T, int Dimensions, bool Atomic = false>
class local_accessor_base : public accessor_base<T, Dimensions, addrspace_local, Atomic> {
  using base = accessor_base<T, Dimensions, addrspace_local, Atomic>;
  using base::rank;

public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<T, addrspace_local, IsDecorated>;

  local_accessor_base() = default;
  local_accessor_base(std::conditional_t<Dimensions == 0, handler, unavailable<2>> &group,
                      const property_list &properties = {})
      : local_accessor_base(1, group, properties) {}
  /// The memory is reserved by each kernel that captures the accessor.
  local_accessor_base(range<rank> extent, handler &, const property_list &properties = {})
      : base(extent, extent, {}) {
    this->open_local_memory(this->byte_size(), alignof(T),
                            properties.has_property<property::no_init>());
  }

  multi_ptr<T, addrspace_local> get_pointer() const noexcept { return this->first(); }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->first());
  }

protected:
  template <typename Other> local_accessor_base(internal_tag, const Other &other) : base(other) {}
};

} // namespace detail

template <typename DataT, int Dimensions = 1>
class local_accessor : public detail::local_accessor_base<DataT, Dimensions> {
  using base = detail::local_accessor_base<DataT, Dimensions>;

public:
  using base::base;
  local_accessor() = default;
  template <typename T, std::enable_if_t<std::is_same_v<const T, DataT>, int> = 0>
  local_accessor(const local_accessor<T, Dimensions> &other)
      : base(detail::internal_tag(), other) {}

  DPCXX_ACCESSOR_MEMBERS(local_accessor)
};

/// SYCL 1.2.1's local accessor.
template <typename DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>
    : public detail::local_accessor_base<DataT, Dimensions, Mode == access_mode::atomic> {
  using base = detail::local_accessor_base<DataT, Dimensions, Mode == access_mode::atomic>;

public:
  using base::base;
  accessor() = default;

  DPCXX_ACCESSOR_MEMBERS(accessor)
};

} // namespace sycl

template <typename T, int Dimensions>
struct std::hash<sycl::local_accessor<T, Dimensions>> : sycl::detail::accessor_hash {};
