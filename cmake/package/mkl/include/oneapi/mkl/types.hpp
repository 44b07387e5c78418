// oneMKL's SYCL interface is oneMath's under another name.
#pragma once

#include <oneapi/math/exceptions.hpp>
#include <oneapi/math/types.hpp>

namespace oneapi::mkl {
using namespace math;
} // namespace oneapi::mkl
