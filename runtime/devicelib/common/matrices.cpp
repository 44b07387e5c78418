#include <sycl/detail/builtins.hpp>

extern "C" [[gnu::weak]] bool __dpcxx_target_has_matrix_cores() noexcept { return false; }
