dpcxx_sources(sources .)
add_library(dpcxx-wrapper STATIC ${sources})
target_link_libraries(dpcxx-wrapper PUBLIC dpcxx-llvm)
dpcxx_use_pch(dpcxx-wrapper ir)
