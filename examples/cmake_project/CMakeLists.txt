# cmake -B build -DCMAKE_CXX_COMPILER=PREFIX/bin/dpcxx -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(norm CXX)

find_package(dpcxx REQUIRED)
add_executable(norm main.cpp kernels.cpp)
add_sycl_to_target(TARGET norm SOURCES kernels.cpp)
