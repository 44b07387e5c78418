// sycl_ext_oneapi_async_memory_alloc: allocating and freeing as commands of a queue.
#pragma once

#include <sycl/detail/command_target.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

#include <cstddef>

#define SYCL_EXT_ONEAPI_ASYNC_MEMORY_ALLOC 1

namespace sycl::ext::oneapi::experimental {

DPCXX_API void *async_malloc(sycl::detail::command_target, usm::alloc, std::size_t size);
DPCXX_API void *async_malloc_from_pool(sycl::detail::command_target, std::size_t size,
                                       const memory_pool &);
DPCXX_API void async_free(sycl::detail::command_target, void *);

} // namespace sycl::ext::oneapi::experimental
