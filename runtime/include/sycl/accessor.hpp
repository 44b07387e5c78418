#pragma once

#include <sycl/detail/buffer_accessor.hpp>

#include <functional>
#include <type_traits>

namespace sycl {

template <typename DataT, int Dimensions, access_mode AccessMode> class host_accessor;

template <typename DataT, int Dimensions = 1, access_mode AccessMode = detail::default_mode<DataT>,
          target AccessTarget = target::device,
          access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor : public detail::buffer_accessor<DataT, Dimensions, AccessMode, AccessTarget> {
  using base = detail::buffer_accessor<DataT, Dimensions, AccessMode, AccessTarget>;
  using base::rank;
  using typename base::source;
  using typename base::tag;

public:
  using typename base::value_type;
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<value_type, addrspace_global, IsDecorated>;

  using base::base;
  accessor() = default;
  accessor(source &data, handler &group, const property_list &properties = {})
      : base(&group, data, base::all_of(data), {}, properties) {}
  accessor(source &data, handler &group, tag, const property_list &properties = {})
      : base(&group, data, base::all_of(data), {}, properties) {}
  accessor(source &data, handler &group, range<rank> box, const property_list &properties = {})
      : base(&group, data, box, {}, properties) {}
  accessor(source &data, handler &group, range<rank> box, tag, const property_list &properties = {})
      : base(&group, data, box, {}, properties) {}
  accessor(source &data, handler &group, range<rank> box, id<rank> offset,
           const property_list &properties = {})
      : base(&group, data, box, offset, properties) {}
  accessor(source &data, handler &group, range<rank> box, id<rank> offset, tag,
           const property_list &properties = {})
      : base(&group, data, box, offset, properties) {}

  template <typename T, access_mode Mode, access::placeholder Placeholder,
            detail::if_access_converts<T, Mode, DataT, AccessMode> = 0>
  accessor(const accessor<T, Dimensions, Mode, AccessTarget, Placeholder> &other)
      : base(detail::internal_tag(), other) {}
  /// In DPC++, a host accessor is one of SYCL 1.2.1's.
  template <target Kind = AccessTarget, std::enable_if_t<Kind == target::host_buffer, int> = 0>
  accessor(const host_accessor<DataT, Dimensions, AccessMode> &other)
      : base(detail::internal_tag(), other) {}

  DPCXX_ACCESSOR_MEMBERS(accessor)

  auto get_pointer() const noexcept {
    if constexpr (AccessTarget == target::device)
      return multi_ptr<value_type, addrspace_global>(this->origin());
    else if constexpr (AccessTarget == target::constant_buffer)
      return multi_ptr<DataT, addrspace::constant_space>(const_cast<DataT *>(this->origin()));
    else
      return this->origin();
  }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->origin());
  }
};

template <typename T, int Dimensions, typename Allocator, typename A = detail::any_argument,
          typename B = detail::any_argument, typename C = detail::any_argument,
          typename D = detail::any_argument,
          typename Access = detail::deduced_access<T, A, B, C, D>>
accessor(buffer<T, Dimensions, Allocator>, const A & = {}, const B & = {}, const C & = {},
         const D & = {}, const property_list & = {})
    -> accessor<T, Dimensions, Access::mode, Access::kind>;
template <typename T, int Dimensions, access_mode Mode>
accessor(host_accessor<T, Dimensions, Mode>) -> accessor<T, Dimensions, Mode, target::host_buffer>;

} // namespace sycl

template <typename T, int Dimensions, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder IsPlaceholder>
struct std::hash<sycl::accessor<T, Dimensions, Mode, Target, IsPlaceholder>>
    : sycl::detail::accessor_hash {};
