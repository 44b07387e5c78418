# Answers find_package(IntelSYCL) in the compatibility prefix, with the names that its users expect.
get_filename_component(_dpcxx_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_dpcxx_compat "${_dpcxx_here}/../../.." ABSOLUTE)
include("${_dpcxx_compat}/../../cmake/dpcxx/dpcxxConfig.cmake")

set(SYCL_COMPILER "${_dpcxx_compat}/bin/icpx")
set(SYCL_INCLUDE_DIR "${DPCXX_INCLUDE_DIR}")
set(SYCL_INCLUDE_SYCL_DIR "${DPCXX_INCLUDE_DIR}/sycl")
set(SYCL_LIBRARY_DIR "${_dpcxx_compat}/lib")
set(SYCL_LIBRARY "${DPCXX_RUNTIME_LIBRARY}")
set(SYCL_LANGUAGE_VERSION 202012)
set(SYCL_FLAGS -fsycl)
set(SYCL_CXX_FLAGS -fsycl)
set(SYCL_LINK_FLAGS -fsycl)

if(NOT TARGET IntelSYCL::SYCL_CXX)
  add_library(IntelSYCL::SYCL_CXX INTERFACE IMPORTED)
  set_target_properties(IntelSYCL::SYCL_CXX PROPERTIES INTERFACE_LINK_LIBRARIES dpcxx::sycl)
endif()
