#pragma once

#include <oneapi/math/blas.hpp>
#include <oneapi/mkl/types.hpp>

// oneMKL's functions outside both layouts' namespaces are column-major.
namespace oneapi::math::blas {
using namespace column_major;
} // namespace oneapi::math::blas
