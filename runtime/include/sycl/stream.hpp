#pragma once

#include <sycl/accessor.hpp>
#include <sycl/detail/stream_log.hpp>
#include <sycl/functional.hpp>
#include <sycl/h_item.hpp>
#include <sycl/nd_item.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

inline constexpr auto flush = stream_manipulator::flush;
inline constexpr auto dec = stream_manipulator::dec;
inline constexpr auto hex = stream_manipulator::hex;
inline constexpr auto oct = stream_manipulator::oct;
inline constexpr auto noshowbase = stream_manipulator::noshowbase;
inline constexpr auto showbase = stream_manipulator::showbase;
inline constexpr auto noshowpos = stream_manipulator::noshowpos;
inline constexpr auto showpos = stream_manipulator::showpos;
inline constexpr auto endl = stream_manipulator::endl;
inline constexpr auto fixed = stream_manipulator::fixed;
inline constexpr auto scientific = stream_manipulator::scientific;
inline constexpr auto hexfloat = stream_manipulator::hexfloat;
inline constexpr auto defaultfloat = stream_manipulator::defaultfloat;

namespace detail {

/// A new value for one field of the `stream_state`.
struct stream_setting {
  std::uint32_t field, bits;
};

constexpr stream_setting make_setting(std::uint32_t field, long long value) {
  const std::uint32_t unit = field & (0 - field), largest = field / unit;
  return {field, unit * (value < 0         ? 0
                         : value > largest ? largest
                                           : static_cast<std::uint32_t>(value))};
}

constexpr stream_setting setting_of(stream_manipulator change) {
  if (change == dec || change == hex || change == oct)
    return make_setting(stream_state::base, int(change) - int(dec));
  if (change == showbase || change == noshowbase)
    return make_setting(stream_state::shows_base, change == showbase);
  if (change == showpos || change == noshowpos)
    return make_setting(stream_state::shows_sign, change == showpos);
  return make_setting(stream_state::notation,
                      change == defaultfloat ? 0 : int(change) - int(fixed) + 1);
}

} // namespace detail

inline detail::stream_setting setprecision(int precision) {
  return detail::make_setting(detail::stream_state::precision, precision + 1LL);
}
inline detail::stream_setting setw(int width) {
  return detail::make_setting(detail::stream_state::width, width);
}

class stream : public detail::accessor_handle {
  using item_kind = detail::stream_item;

public:
  DPCXX_API stream(std::size_t total_size, std::size_t work_item_size, handler &,
                   const property_list & = {});

  std::size_t size() const noexcept { return m_size; }
  std::size_t get_size() const { return m_size; }
  std::size_t get_work_item_buffer_size() const { return m_work_item_size; }
  std::size_t get_max_statement_size() const { return m_work_item_size; }

  template <typename Property> bool has_property() const noexcept { return false; }
  template <typename Property> Property get_property() const {
    return property_list().get_property<Property>();
  }

  template <typename T> friend const stream &operator<<(const stream &output, const T &value) {
    output.put(value);
    return output;
  }

private:
  detail::stream_log &header() const { return *static_cast<detail::stream_log *>(global_memory()); }
  detail::stream_record *records() const {
    return reinterpret_cast<detail::stream_record *>(&header() + 1);
  }
  std::uint64_t work_item() const {
    const std::uint64_t *const size = header().global_size;
    return detail::global_id(0) + size[0] * (detail::global_id(1) + size[1] * detail::global_id(2));
  }
  /// Null if the work-item has none.
  std::uint32_t *own_state() const {
#ifdef __SYCL_DEVICE_ONLY__
    if (work_item() < header().state_count)
      return reinterpret_cast<std::uint32_t *>(records() + header().capacity) + work_item();
#endif
    return nullptr;
  }

  void append([[maybe_unused]] item_kind kind, [[maybe_unused]] std::uint64_t bits) const {
#ifdef __SYCL_DEVICE_ONLY__
    using namespace dpcxx::builtin;
    std::uint32_t *const count = &header().count;
    const std::uint32_t capacity = header().capacity;
    // Once the log has overflowed, the count stops, so that it cannot wrap around.
    if (__dpcxx_atomic_u32(count, AtomicOp::Load, 0, Order::Relaxed, Scope::Device) > capacity)
      return;
    const std::uint32_t index =
        __dpcxx_atomic_u32(count, AtomicOp::Add, 1, Order::Relaxed, Scope::Device);
    if (index < capacity)
      records()[index] = {work_item() << detail::stream_item_bits | std::uint64_t(kind), bits};
#endif
  }

  void log(item_kind kind, std::uint64_t bits) const {
    namespace fields = detail::stream_state;
    if (std::uint32_t *const state = own_state()) {
      if (kind != item_kind::text && (*state & fields::has_unlogged_format)) {
        *state &= ~fields::has_unlogged_format;
        append(item_kind::format, ~std::uint64_t(0) << 32 | *state);
      }
      *state |= fields::has_unflushed_text;
    }
    append(kind, bits);
  }

  void change(detail::stream_setting setting) const {
    if (std::uint32_t *const state = own_state())
      *state = (*state & ~setting.field) | setting.bits | detail::stream_state::has_unlogged_format;
    else
      append(item_kind::format, std::uint64_t(setting.field) << 32 | setting.bits);
  }

  void manipulate(stream_manipulator manipulator) const {
    if (manipulator != flush && manipulator != endl)
      return change(detail::setting_of(manipulator));
    std::uint32_t *const state = own_state();
    if (manipulator == endl || !state || (*state & detail::stream_state::has_unflushed_text))
      append(item_kind::flush, manipulator == endl);
    if (state)
      *state &= ~detail::stream_state::has_unflushed_text;
  }

  void put_text(const char *text) const {
    while (*text) {
      std::uint64_t bits = 0;
      for (int shift = 0; shift < 64 && *text; shift += 8)
        bits |= std::uint64_t(static_cast<unsigned char>(*text++)) << shift;
      log(item_kind::text, bits);
    }
  }

  template <typename T> void put_list(const T &values, int count) const {
    for (int i = 0; i < count; ++i) {
      put_text(i == 0 ? "{" : ", ");
      put(values[i]);
    }
    put('}');
  }

  template <typename... Parts> void put_all(const Parts &...parts) const { (put(parts), ...); }

  template <typename T> void put(const T &value) const {
    if constexpr (std::is_same_v<T, stream_manipulator>)
      manipulate(value);
    else if constexpr (std::is_same_v<T, detail::stream_setting>)
      change(value);
    else if constexpr (std::is_same_v<T, char>)
      log(item_kind::text, static_cast<unsigned char>(value));
    else if constexpr (std::is_same_v<T, bool>)
      put_text(value ? "true" : "false");
    else if constexpr (std::is_integral_v<T>)
      log(std::is_unsigned_v<T> ? item_kind::unsigned_64
          : sizeof(T) <= 4      ? item_kind::signed_32
                                : item_kind::signed_64,
          static_cast<std::uint64_t>(value));
    else if constexpr (std::is_enum_v<T>)
      put(static_cast<std::underlying_type_t<T>>(value));
    else if constexpr (std::is_same_v<T, double>)
      log(item_kind::float_64, __builtin_bit_cast(std::uint64_t, value));
    else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, half> ||
                       std::is_same_v<T, ext::oneapi::bfloat16>)
      log(item_kind::float_32, __builtin_bit_cast(std::uint32_t, static_cast<float>(value)));
    else if constexpr (std::is_convertible_v<const T &, const char *>)
      put_text(value);
    else if constexpr (std::is_pointer_v<T> || std::is_array_v<T>)
      log(item_kind::address, reinterpret_cast<std::uintptr_t>(value));
    else
      put_object(value);
  }

  /// A `vec`, a swizzle or an `marray`.
  template <typename T, auto Count = T::size()> void put_object(const T &values) const {
    put_list(values, static_cast<int>(Count));
  }
  template <typename T, access::address_space Space, access::decorated Decorated>
  void put_object(const multi_ptr<T, Space, Decorated> &pointer) const {
    log(item_kind::address, reinterpret_cast<std::uintptr_t>(pointer.get()));
  }
  template <int D> void put_object(const id<D> &index) const { put_list(index, D); }
  template <int D> void put_object(const range<D> &extent) const { put_list(extent, D); }
  template <int D, bool WithOffset> void put_object(const item<D, WithOffset> &self) const {
    put_all("item(range: ", self.get_range(), ", id: ", self.get_id(), ')');
  }
  template <int D> void put_object(const nd_range<D> &extent) const {
    put_all("nd_range(global_range: ", extent.get_global_range(),
            ", local_range: ", extent.get_local_range(), ", offset: ", extent.get_offset(), ')');
  }
  template <int D> void put_object(const nd_item<D> &self) const {
    put_all("nd_item(global_id: ", self.get_global_id(), ", local_id: ", self.get_local_id(), ')');
  }
  template <int D> void put_object(const group<D> &self) const {
    put_all("group(id: ", self.get_group_id(), ", local_range: ", self.get_local_range(),
            ", group_range: ", self.get_group_range(), ')');
  }
  template <int D> void put_object(const h_item<D> &self) const {
    put_all("h_item(global: ", self.get_global(), ", logical_local: ", self.get_logical_local(),
            ", physical_local: ", self.get_physical_local(), ')');
  }

  std::size_t m_size, m_work_item_size;
};

} // namespace sycl

template <> struct std::hash<sycl::stream> : sycl::detail::accessor_hash {};
