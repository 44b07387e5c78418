// sycl_ext_oneapi_complex.
#pragma once

#include <sycl/ext/oneapi/experimental/complex/marray.hpp>
#include <sycl/ext/oneapi/experimental/complex/scalar.hpp>

#ifndef SYCL_EXT_ONEAPI_COMPLEX
#define SYCL_EXT_ONEAPI_COMPLEX 1
#endif
