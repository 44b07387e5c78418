#pragma once

#include <sycl/detail/buffer_accessor.hpp>

#include <functional>

namespace sycl {

template <typename DataT, int Dimensions = 1, access_mode AccessMode = detail::default_mode<DataT>>
class host_accessor
    : public detail::buffer_accessor<DataT, Dimensions, AccessMode, target::host_buffer> {
  using base = detail::buffer_accessor<DataT, Dimensions, AccessMode, target::host_buffer>;

public:
  using base::base;
  host_accessor() = default;
  template <typename T, access_mode Mode,
            detail::if_access_converts<T, Mode, DataT, AccessMode> = 0>
  host_accessor(const host_accessor<T, Dimensions, Mode> &other)
      : base(detail::internal_tag(), other) {}

  DPCXX_ACCESSOR_MEMBERS(host_accessor)

  typename base::value_type *get_pointer() const noexcept { return this->origin(); }
};

template <typename T, int Dimensions, typename Allocator, typename A = detail::any_argument,
          typename B = detail::any_argument, typename C = detail::any_argument>
host_accessor(buffer<T, Dimensions, Allocator>, const A & = {}, const B & = {}, const C & = {},
              const property_list & = {})
    -> host_accessor<T, Dimensions, detail::deduced_access<T, A, B, C>::mode>;

} // namespace sycl

template <typename T, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, Dimensions, Mode>> : sycl::detail::accessor_hash {};
