cmake_minimum_required(VERSION 3.25)

# Clang 22 is a dependency anyway, and the linter can reuse only its precompiled headers.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()

project(dpcxx VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A standalone SYCL offload compiler driver")

option(DPCXX_BUILD_TESTS "Build the tests" ON)
option(DPCXX_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

add_subdirectory(runtime)
add_subdirectory(phases)
add_subdirectory(wrapper)
add_subdirectory(toolchains)
add_subdirectory(driver)

if(DPCXX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
