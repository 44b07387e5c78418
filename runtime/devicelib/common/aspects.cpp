#include <sycl/detail/builtins.hpp>

// Post-link has read the calls.
extern "C" [[gnu::always_inline]] void __dpcxx_require_aspect(unsigned) noexcept {}
