#pragma once

#include <sycl/multi_ptr.hpp>

#define SYCL_KHR_STATIC_ADDRSPACE_CAST 1

namespace sycl::khr {

/// The pointer must be into `Space`.
template <access::address_space Space, typename T>
multi_ptr<T, Space, access::decorated::no> static_addrspace_cast(T *pointer) {
  return multi_ptr<T, Space, access::decorated::no>(pointer);
}
template <access::address_space Space, typename T, access::decorated Decorated>
multi_ptr<T, Space, Decorated>
static_addrspace_cast(multi_ptr<T, addrspace_generic, Decorated> pointer) {
  return khr::static_addrspace_cast<Space>(pointer.get());
}

} // namespace sycl::khr
