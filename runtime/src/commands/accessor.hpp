// A closure goes to the device bytewise, with a device address in place of one word of each
// accessor. To find those, it is copied once while the accessors' copy constructors report their
// addresses.
#pragma once

#include <sycl/detail/accessor_handle.hpp>
#include <sycl/detail/kernel_launch.hpp>

#include <cstddef>
#include <vector>

namespace dpcxx::runtime {

struct CapturedAccessor {
  /// Of the accessor's word in the closure.
  size_t offset;
  sycl::detail::accessor_handle accessor;
};

/// All but the default-constructed accessors in a kernel's closure.
std::vector<CapturedAccessor> findAccessors(const sycl::detail::kernel_closure &);

void noteAccessorCopy(const void *accessor);
void noteClosureCopy(const void *closure);

} // namespace dpcxx::runtime
