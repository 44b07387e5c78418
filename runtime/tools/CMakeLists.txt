add_executable(dpcxx-ls dpcxx_ls.cpp)
target_link_libraries(dpcxx-ls PRIVATE dpcxx-runtime-objects)
dpcxx_use_pch(dpcxx-ls standard)
