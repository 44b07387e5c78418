// sycl_ext_oneapi_device_architecture. A kernel sees the architecture that it was compiled for.
#pragma once

#include <sycl/detail/architectures.hpp>
#include <sycl/detail/on_device.hpp>
#include <sycl/device.hpp>

#define SYCL_EXT_ONEAPI_DEVICE_ARCHITECTURE 1

namespace sycl::detail {

/// A chain of `if` and `else if`, of which at most one branch runs.
class architecture_chain {
  using architecture = ext::oneapi::experimental::architecture;
  using arch_category = ext::oneapi::experimental::arch_category;

public:
  template <architecture... Any, typename Function> auto else_if_architecture_is(Function f) {
    return branch(((current() == Any) || ...), f);
  }
  template <arch_category... Any, typename Function> auto else_if_architecture_is(Function f) {
    return branch(((category_of(current()) == Any) || ...), f);
  }
#define DPCXX_ORDER(suffix, op)                                                                    \
  template <architecture Bound, typename Function>                                                 \
  auto else_if_architecture_is_##suffix(Function f) {                                              \
    return branch(is_ordered_with(Bound) && current() op Bound, f);                                \
  }
  DPCXX_ORDER(lt, <)
  DPCXX_ORDER(le, <=)
  DPCXX_ORDER(gt, >)
  DPCXX_ORDER(ge, >=)
#undef DPCXX_ORDER
  template <architecture First, architecture Last, typename Function>
  auto else_if_architecture_is_between(Function f) {
    static_assert(category_of(First) == category_of(Last), "the bounds must be of one family");
    return branch(is_ordered_with(First) && current() >= First && current() <= Last, f);
  }
  template <typename Function> void otherwise(Function f) { branch(true, f); }

private:
  static architecture current() {
    return architecture(DPCXX_DEVICE_OR_HOST(__dpcxx_architecture(), 0));
  }
  static bool is_ordered_with(architecture other) {
    return category_of(other) != arch_category() && category_of(other) == category_of(current());
  }
  template <typename Function> architecture_chain branch(bool holds, Function &f) const {
    if (holds && !m_taken)
      f();
    architecture_chain rest;
    rest.m_taken = m_taken || holds;
    return rest;
  }

  bool m_taken = false;
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

namespace info::device {
DPCXX_DESCRIPTOR(architecture, experimental::architecture, const sycl::device &);
} // namespace info::device

#define DPCXX_START_CHAIN(name, Parameter)                                                         \
  template <Parameter... Values, typename Function> auto name(Function f) {                        \
    return sycl::detail::architecture_chain().else_##name<Values...>(f);                           \
  }
DPCXX_START_CHAIN(if_architecture_is, architecture)
DPCXX_START_CHAIN(if_architecture_is, arch_category)
DPCXX_START_CHAIN(if_architecture_is_lt, architecture)
DPCXX_START_CHAIN(if_architecture_is_le, architecture)
DPCXX_START_CHAIN(if_architecture_is_gt, architecture)
DPCXX_START_CHAIN(if_architecture_is_ge, architecture)
DPCXX_START_CHAIN(if_architecture_is_between, architecture)
#undef DPCXX_START_CHAIN

} // namespace sycl::ext::oneapi::experimental
