// sycl_ext_intel_usm_address_spaces. No back end tells device memory from host memory by a
// pointer's type, so these are pointers to global memory.
#pragma once

#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_INTEL_USM_ADDRESS_SPACES 2

namespace sycl::ext::intel {

template <typename T, access::decorated IsDecorated = access::decorated::legacy>
using device_ptr = global_ptr<T, IsDecorated>;
template <typename T, access::decorated IsDecorated = access::decorated::legacy>
using host_ptr = global_ptr<T, IsDecorated>;
template <typename T> using raw_device_ptr = raw_global_ptr<T>;
template <typename T> using raw_host_ptr = raw_global_ptr<T>;
template <typename T> using decorated_device_ptr = decorated_global_ptr<T>;
template <typename T> using decorated_host_ptr = decorated_global_ptr<T>;

} // namespace sycl::ext::intel
