# Answers find_package(MKL) in the compatibility prefix with oneMath: Intel's own SYCL libraries work
# only with DPC++'s runtime. It has oneMKL's SYCL targets, and not those of the C interface.
get_filename_component(_dpcxx_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_dpcxx_compat "${_dpcxx_here}/../../.." ABSOLUTE)
include("${_dpcxx_compat}/../../cmake/dpcxx/dpcxxConfig.cmake")

set(_dpcxx_roots ${ONEMATH_ROOT} $ENV{ONEMATH_ROOT} "${_dpcxx_prefix}" "$ENV{HOME}/.local")
find_path(ONEMATH_INCLUDE_DIR oneapi/math.hpp HINTS ${_dpcxx_roots} PATH_SUFFIXES include)
find_library(ONEMATH_LIBRARY onemath HINTS ${_dpcxx_roots} PATH_SUFFIXES lib lib64)
if(NOT ONEMATH_INCLUDE_DIR OR NOT ONEMATH_LIBRARY)
  set(MKL_FOUND FALSE)
  set(MKL_NOT_FOUND_MESSAGE "dpcxx gives oneMKL's SYCL interface through oneMath, which is not installed. \
Build https://github.com/uxlfoundation/oneMath with dpcxx, and set ONEMATH_ROOT to its prefix.")
  return()
endif()

set(MKL_INCLUDE "${_dpcxx_compat}/mkl/include" "${ONEMATH_INCLUDE_DIR}")
foreach(_dpcxx_name MKL_SYCL MKL_DPCPP MKL_SYCL::BLAS MKL_SYCL::DFT MKL_SYCL::LAPACK MKL_SYCL::RNG MKL_SYCL::SPARSE)
  if(NOT TARGET MKL::${_dpcxx_name})
    add_library(MKL::${_dpcxx_name} INTERFACE IMPORTED)
    set_target_properties(MKL::${_dpcxx_name} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${MKL_INCLUDE}"
      INTERFACE_LINK_LIBRARIES "dpcxx::sycl;${ONEMATH_LIBRARY}")
  endif()
endforeach()
