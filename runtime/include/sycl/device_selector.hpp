#pragma once

#include <sycl/aspect.hpp>
#include <sycl/detail/forward.hpp>
#include <sycl/detail/list.hpp>

#include <cstdint>
#include <type_traits>

namespace sycl {

// Functions, since programs choose among them with `?:` and keep them in function pointers.
DPCXX_API int default_selector_v(const device &);
DPCXX_API int cpu_selector_v(const device &);
DPCXX_API int gpu_selector_v(const device &);
DPCXX_API int accelerator_selector_v(const device &);

/// The base of SYCL 1.2.1's selectors.
class device_selector {
public:
  DPCXX_API virtual ~device_selector();
  DPCXX_API virtual device select_device() const;
  virtual int operator()(const device &) const = 0;
};

namespace detail {

template <int (*Score)(const device &)> class selector_class : public device_selector {
public:
  int operator()(const device &candidate) const override { return Score(candidate); }
};

template <typename Selector, typename = void> inline constexpr bool is_device_selector_v = false;
template <typename Selector>
inline constexpr bool
    is_device_selector_v<Selector, decltype(void(int(std::declval<const Selector &>()(
                                       std::declval<const device &>()))))> = true;

template <typename Selector>
using if_device_selector = std::enable_if_t<is_device_selector_v<Selector>, int>;

/// Bit i stands for the aspect with value i. No device has those from 64 up, which share bit 0.
constexpr std::uint64_t bit_of(aspect which) {
  return std::uint64_t(1) << (unsigned(which) < 64 ? unsigned(which) : 0);
}

struct aspect_filter {
  std::uint64_t required, denied;
  DPCXX_API int operator()(const device &) const;
};

} // namespace detail

using default_selector = detail::selector_class<default_selector_v>;
using cpu_selector = detail::selector_class<cpu_selector_v>;
using gpu_selector = detail::selector_class<gpu_selector_v>;
using accelerator_selector = detail::selector_class<accelerator_selector_v>;

DPCXX_API detail::aspect_filter aspect_selector(const detail::list<aspect> &required,
                                                const detail::list<aspect> &denied = {});

template <typename... Rest> detail::aspect_filter aspect_selector(aspect first, Rest... rest) {
  return {(detail::bit_of(first) | ... | detail::bit_of(rest)), 0};
}

template <aspect... Required> detail::aspect_filter aspect_selector() {
  return {(std::uint64_t(0) | ... | detail::bit_of(Required)), 0};
}

} // namespace sycl
