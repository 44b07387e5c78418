// What `accessor` and `host_accessor` share: deduction tags and the ways to name a buffer's region.
#pragma once

#include <sycl/detail/accessor_base.hpp>
#include <sycl/detail/buffer_base.hpp>

#include <type_traits>

namespace sycl {

template <access_mode Mode, target Target> struct mode_target_tag_t {
  explicit mode_target_tag_t() = default;
};
template <access_mode Mode> using mode_tag_t = mode_target_tag_t<Mode, target::device>;

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task>
    read_write_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read, target::constant_buffer> read_constant{};

namespace detail {

template <typename T>
inline constexpr access_mode default_mode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;

/// In a deduction guide, an argument that is absent or braced.
struct any_argument {
  template <typename... Elements> any_argument(const Elements &...);
};

/// The mode and target that the tag among `Arguments` names, if there is one.
template <typename T, typename... Arguments> struct deduced_access {
  static constexpr access_mode mode = default_mode<T>;
  static constexpr target kind = target::device;
};
template <typename T, typename First, typename... Rest>
struct deduced_access<T, First, Rest...> : deduced_access<T, Rest...> {};
template <typename T, access_mode Mode, target Target, typename... Rest>
struct deduced_access<T, mode_target_tag_t<Mode, Target>, Rest...> {
  static constexpr access_mode mode = Mode;
  static constexpr target kind = Target;
};

/// Whether an accessor converts implicitly to one with another element type or mode.
template <typename From, access_mode FromMode, typename To, access_mode ToMode>
using if_access_converts =
    std::enable_if_t<std::is_same_v<const From, const To> &&
                         (FromMode == ToMode ||
                          (FromMode == access_mode::read_write && ToMode == access_mode::read)),
                     int>;

template <typename DataT, int Dimensions, access_mode Mode>
using buffer_accessor_base =
    accessor_base<std::conditional_t<Mode == access_mode::read, const DataT, DataT>, Dimensions,
                  addrspace_global, Mode == access_mode::atomic>;

/// Has the constructors that take no handler.
template <typename DataT, int Dimensions, access_mode Mode, target Target>
class buffer_accessor : public buffer_accessor_base<DataT, Dimensions, Mode> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const elements must have access_mode::read");
  using base = buffer_accessor_base<DataT, Dimensions, Mode>;

protected:
  using base::rank;
  using source = const typed_buffer<std::remove_const_t<DataT>, rank>;
  using tag = mode_target_tag_t<Mode, Target == target::host_buffer ? target::device : Target>;

public:
  buffer_accessor() = default;
  buffer_accessor(source &data, const property_list &properties = {})
      : buffer_accessor(nullptr, data, all_of(data), {}, properties) {}
  buffer_accessor(source &data, tag, const property_list &properties = {})
      : buffer_accessor(nullptr, data, all_of(data), {}, properties) {}
  buffer_accessor(source &data, range<rank> box, const property_list &properties = {})
      : buffer_accessor(nullptr, data, box, {}, properties) {}
  buffer_accessor(source &data, range<rank> box, tag, const property_list &properties = {})
      : buffer_accessor(nullptr, data, box, {}, properties) {}
  buffer_accessor(source &data, range<rank> box, id<rank> offset,
                  const property_list &properties = {})
      : buffer_accessor(nullptr, data, box, offset, properties) {}
  buffer_accessor(source &data, range<rank> box, id<rank> offset, tag,
                  const property_list &properties = {})
      : buffer_accessor(nullptr, data, box, offset, properties) {}

  id<rank> get_offset() const { return this->m_offset; }
  bool is_placeholder() const {
    return DPCXX_DEVICE_OR_HOST(false, this->status() && this->status()->is_placeholder);
  }

protected:
  buffer_accessor(handler *group, source &data, const range<rank> &box, const id<rank> &offset,
                  const property_list &properties)
      : base(data.get_range(), box, offset) {
    this->open_buffer(data, group,
                      {Mode, Target, properties.has_property<property::no_init>(), rank,
                       sizeof(DataT), &this->m_extent[0], &this->m_range[0], &this->m_offset[0]});
  }
  template <typename Other> buffer_accessor(internal_tag, const Other &other) : base(other) {}

  static range<rank> all_of(source &data) {
    if constexpr (Dimensions == 0)
      return data.size() == 0 ? 0 : 1;
    else
      return data.get_range();
  }
};

} // namespace detail
} // namespace sycl
