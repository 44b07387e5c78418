cmake_minimum_required(VERSION 3.25)
project(watch CXX)

find_package(dpcxx REQUIRED)
add_executable(watch watch.cpp)
target_link_libraries(watch PRIVATE dpcxx::driver)
