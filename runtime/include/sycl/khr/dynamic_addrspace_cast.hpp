#pragma once

#include <sycl/multi_ptr.hpp>

#define SYCL_KHR_DYNAMIC_ADDRSPACE_CAST 1

namespace sycl::khr {

/// Null unless the pointer is into `Space`.
template <access::address_space Space, typename T>
multi_ptr<T, Space, access::decorated::no> dynamic_addrspace_cast(T *pointer) {
  return multi_ptr<T, Space, access::decorated::no>(detail::pointer_in_space<Space>(pointer));
}
template <access::address_space Space, typename T, access::decorated Decorated>
multi_ptr<T, Space, Decorated>
dynamic_addrspace_cast(multi_ptr<T, addrspace_generic, Decorated> pointer) {
  return khr::dynamic_addrspace_cast<Space>(pointer.get());
}

} // namespace sycl::khr
