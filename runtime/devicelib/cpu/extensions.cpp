// The built-ins of the oneAPI extensions.
#include "runtime/devicelib/cpu/primitives.hpp"

#include <sycl/detail/architectures.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/dot_bytes.hpp>

extern "C" [[gnu::always_inline]] unsigned __dpcxx_architecture() noexcept {
#ifdef __x86_64__
  return unsigned(sycl::ext::oneapi::experimental::architecture::x86_64);
#else
  return unsigned(sycl::ext::oneapi::experimental::architecture::unknown);
#endif
}

extern "C" [[gnu::always_inline]] void __dpcxx_meet_work_groups(uint32_t, bool) noexcept {
  const dpcxx::abi::CpuWorkGroup *group = __dpcxx_item_group();
  group->meetWorkGroups(group);
}

extern "C" [[gnu::always_inline]] uint32_t __dpcxx_dot_bytes(uint32_t a, bool isASigned, uint32_t b,
                                                             bool isBSigned, uint32_t c) noexcept {
  return sycl::detail::portable::dot_bytes(a, isASigned, b, isBSigned, c);
}
