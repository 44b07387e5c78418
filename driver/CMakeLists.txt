add_executable(dpcxx main.cpp)
target_link_libraries(dpcxx PRIVATE dpcxx-toolchains dpcxx-toolchains-clang)
dpcxx_use_pch(dpcxx support)
