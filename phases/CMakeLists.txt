dpcxx_sources(sources .)
add_library(dpcxx-phases STATIC ${sources})
target_link_libraries(dpcxx-phases PUBLIC dpcxx-support)
dpcxx_use_pch(dpcxx-phases support)
