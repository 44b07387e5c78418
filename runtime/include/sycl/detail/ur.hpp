// The part of DPC++'s header of this name that libraries use to tie a native library's handle to
// a context.
#pragma once

#include <sycl/context.hpp>

/// Only a key for maps: nothing here makes or takes one.
using ur_context_handle_t = struct ur_context_handle_t_ *;
using pi_context_extended_deleter = void (*)(void *);

namespace sycl::detail::pi {

/// Calls `deleter(data)` when the context is destroyed. A platform's default context never is.
DPCXX_API void contextSetExtendedDeleter(const context &, pi_context_extended_deleter deleter,
                                         void *data);

} // namespace sycl::detail::pi
