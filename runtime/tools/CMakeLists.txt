add_executable(dpcxx-ls dpcxx_ls.cpp)
target_link_libraries(dpcxx-ls PRIVATE dpcxx-runtime)
set_target_properties(dpcxx-ls PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
dpcxx_use_pch(dpcxx-ls standard)
