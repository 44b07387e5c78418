#pragma once

#include <type_traits>

namespace sycl {

/// The extra parameter leaves `std::bit_cast` the better match where both are visible.
template <typename To, typename From, typename... None>
constexpr std::enable_if_t<sizeof(To) == sizeof(From) && sizeof...(None) == 0 &&
                               __is_trivially_copyable(To) && __is_trivially_copyable(From),
                           To>
bit_cast(const From &from, None...) noexcept {
  return __builtin_bit_cast(To, from);
}

} // namespace sycl
