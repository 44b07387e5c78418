// sycl_ext_oneapi_profiling_tag: an event that marks a time in a queue.
#pragma once

#include <sycl/event.hpp>

#define SYCL_EXT_ONEAPI_PROFILING_TAG 1

namespace sycl::ext::oneapi::experimental {

DPCXX_API event submit_profiling_tag(const queue &);

} // namespace sycl::ext::oneapi::experimental
