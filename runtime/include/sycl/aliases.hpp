// Short names of scalar and vector types, such as `uchar`, `float4` and `mint2`.
#pragma once

#include <sycl/detail/vector_traits.hpp>

namespace sycl {

using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

#define DPCXX_SIZES(name, Vector, T)                                                               \
  using name##2 = Vector<T, 2>;                                                                    \
  using name##3 = Vector<T, 3>;                                                                    \
  using name##4 = Vector<T, 4>;                                                                    \
  using name##8 = Vector<T, 8>;                                                                    \
  using name##16 = Vector<T, 16>;
#define DPCXX_VECTORS(name, T) DPCXX_SIZES(name, vec, T) DPCXX_SIZES(m##name, marray, T)
#define DPCXX_OPENCL_TYPE(name, T)                                                                 \
  DPCXX_VECTORS(name, T)                                                                           \
  DPCXX_SIZES(cl_##name, vec, T)                                                                   \
  namespace opencl {                                                                               \
  using cl_##name = T;                                                                             \
  }

DPCXX_OPENCL_TYPE(char, int8_t)
DPCXX_OPENCL_TYPE(uchar, uint8_t)
DPCXX_OPENCL_TYPE(short, int16_t)
DPCXX_OPENCL_TYPE(ushort, uint16_t)
DPCXX_OPENCL_TYPE(int, int32_t)
DPCXX_OPENCL_TYPE(uint, uint32_t)
DPCXX_OPENCL_TYPE(long, int64_t)
DPCXX_OPENCL_TYPE(ulong, uint64_t)
DPCXX_OPENCL_TYPE(half, half)
DPCXX_OPENCL_TYPE(float, float)
DPCXX_OPENCL_TYPE(double, double)
DPCXX_VECTORS(schar, signed char)
DPCXX_VECTORS(longlong, long long)
DPCXX_VECTORS(ulonglong, unsigned long long)
DPCXX_SIZES(mbool, marray, bool)

#undef DPCXX_OPENCL_TYPE
#undef DPCXX_VECTORS
#undef DPCXX_SIZES

namespace opencl {
using cl_bool = bool;
} // namespace opencl

// SYCL 1.2.1 had these outside `opencl`. They equal the types of <CL/cl.h>, so they never clash.
using opencl::cl_char, opencl::cl_uchar, opencl::cl_short, opencl::cl_ushort, opencl::cl_int,
    opencl::cl_uint, opencl::cl_long, opencl::cl_ulong, opencl::cl_float, opencl::cl_double;

} // namespace sycl
