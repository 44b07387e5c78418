cmake_minimum_required(VERSION 3.25)

# The runtime includes the SYCL headers, which use Clang's built-ins to parse quickly.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ REQUIRED)
endif()

project(dpcxx VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "A standalone SYCL offload compiler driver")

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "dpcxx is built with Clang: unset CXX, or pass -DCMAKE_CXX_COMPILER=clang++-22")
endif()

option(DPCXX_BUILD_TESTS "Build the tests" ON)
option(DPCXX_WERROR "Treat compiler warnings as errors" OFF)
option(DPCXX_ASSERTIONS "Check invariants, in every build type" OFF)
set(DPCXX_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# -O3 would lengthen the build for nothing: the time is spent inside LLVM.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

add_subdirectory(runtime)
add_subdirectory(support)
add_subdirectory(phases)
add_subdirectory(wrapper)
add_subdirectory(toolchains)
add_subdirectory(driver)
include(cmake/Package.cmake)

if(DPCXX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)

  # Never built: dpcxx compiles these, but the linter needs them in the compilation database.
  dpcxx_sources(sources examples bench tests/device tests/gpu tests/released)
  add_library(sycl-sources OBJECT EXCLUDE_FROM_ALL ${sources})
  find_path(DPCXX_CUBLAS_HEADERS cublas_v2.h HINTS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
  if(DPCXX_CUBLAS_HEADERS)
    target_include_directories(sycl-sources SYSTEM PRIVATE ${DPCXX_CUBLAS_HEADERS})
  else()
    set_source_files_properties(examples/cuda_library.cpp PROPERTIES HEADER_FILE_ONLY ON)
  endif()
  target_include_directories(sycl-sources SYSTEM PRIVATE runtime/include driver/include)
  target_compile_options(sycl-sources PRIVATE -Wno-unknown-attributes)
endif()
