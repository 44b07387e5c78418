dpcxx_sources(sources .)
add_library(dpcxx-support STATIC ${sources})
target_link_libraries(dpcxx-support PUBLIC dpcxx-llvm PRIVATE Boost::headers)
dpcxx_use_pch(dpcxx-support support)
