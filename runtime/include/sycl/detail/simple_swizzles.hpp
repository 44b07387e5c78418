// Members such as `xy()` and `bgra()`. There are 672 of them, so they exist only where
// SYCL_SIMPLE_SWIZZLES asks for them, and only in vectors of up to four elements.
#pragma once

#include <sycl/detail/vector_operators.hpp>

namespace sycl::detail {

template <typename Self, bool Enabled> class simple_swizzles : public vector_operators::operand {};

#ifdef SYCL_SIMPLE_SWIZZLES

#define DPCXX_SWIZZLE(name, ...)                                                                   \
  auto name() { return static_cast<Self *>(this)->template swizzle<__VA_ARGS__>(); }               \
  auto name() const { return static_cast<const Self *>(this)->template swizzle<__VA_ARGS__>(); }
// Each level adds one of the letters a, b, c and d to `name`, and its index to the list.
// clang-format off
#define DPCXX_LEVEL_4(a, b, c, d, name, ...)                                                       \
  DPCXX_SWIZZLE(name, __VA_ARGS__)                                                                 \
  DPCXX_SWIZZLE(name##a, __VA_ARGS__, 0) DPCXX_SWIZZLE(name##b, __VA_ARGS__, 1)                    \
  DPCXX_SWIZZLE(name##c, __VA_ARGS__, 2) DPCXX_SWIZZLE(name##d, __VA_ARGS__, 3)
#define DPCXX_LEVEL_3(a, b, c, d, name, ...)                                                       \
  DPCXX_SWIZZLE(name, __VA_ARGS__)                                                                 \
  DPCXX_LEVEL_4(a, b, c, d, name##a, __VA_ARGS__, 0)                                               \
  DPCXX_LEVEL_4(a, b, c, d, name##b, __VA_ARGS__, 1)                                               \
  DPCXX_LEVEL_4(a, b, c, d, name##c, __VA_ARGS__, 2)                                               \
  DPCXX_LEVEL_4(a, b, c, d, name##d, __VA_ARGS__, 3)
#define DPCXX_LEVEL_2(a, b, c, d, name, index)                                                     \
  DPCXX_LEVEL_3(a, b, c, d, name##a, index, 0) DPCXX_LEVEL_3(a, b, c, d, name##b, index, 1)        \
  DPCXX_LEVEL_3(a, b, c, d, name##c, index, 2) DPCXX_LEVEL_3(a, b, c, d, name##d, index, 3)
#define DPCXX_LEVEL_1(a, b, c, d)                                                                  \
  DPCXX_LEVEL_2(a, b, c, d, a, 0) DPCXX_LEVEL_2(a, b, c, d, b, 1)                                  \
  DPCXX_LEVEL_2(a, b, c, d, c, 2) DPCXX_LEVEL_2(a, b, c, d, d, 3)
// clang-format on

template <typename Self> class simple_swizzles<Self, true> : public vector_operators::operand {
public:
  DPCXX_LEVEL_1(x, y, z, w)
  DPCXX_LEVEL_1(r, g, b, a)
};

#undef DPCXX_LEVEL_1
#undef DPCXX_LEVEL_2
#undef DPCXX_LEVEL_3
#undef DPCXX_LEVEL_4
#undef DPCXX_SWIZZLE

#endif

} // namespace sycl::detail
