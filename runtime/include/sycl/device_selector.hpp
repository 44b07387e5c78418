#pragma once

#include <sycl/aspect.hpp>
#include <sycl/detail/forward.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

namespace sycl {

// Functions, since programs choose among them with `?:` and keep them in function pointers.
int default_selector_v(const device &);
int cpu_selector_v(const device &);
int gpu_selector_v(const device &);
int accelerator_selector_v(const device &);

/// The base of SYCL 1.2.1's selectors.
class device_selector {
public:
  virtual ~device_selector();
  virtual device select_device() const;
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

/// Bit i stands for the aspect with value i.
struct aspect_filter {
  std::uint64_t required, denied;
  int operator()(const device &) const;
};

} // namespace detail

using default_selector = detail::selector_class<default_selector_v>;
using cpu_selector = detail::selector_class<cpu_selector_v>;
using gpu_selector = detail::selector_class<gpu_selector_v>;
using accelerator_selector = detail::selector_class<accelerator_selector_v>;

detail::aspect_filter aspect_selector(const std::vector<aspect> &required);
detail::aspect_filter aspect_selector(const std::vector<aspect> &required,
                                      const std::vector<aspect> &denied);

template <typename... Rest> detail::aspect_filter aspect_selector(aspect first, Rest... rest) {
  return {((std::uint64_t(1) << unsigned(first)) | ... | (std::uint64_t(1) << unsigned(rest))), 0};
}

template <aspect... Required> detail::aspect_filter aspect_selector() {
  return {(std::uint64_t(0) | ... | (std::uint64_t(1) << unsigned(Required))), 0};
}

} // namespace sycl
