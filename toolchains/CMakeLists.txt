# Object libraries, because steps register themselves and nothing else names their symbols.
dpcxx_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/rules\\.cpp$") # These belong to the planner.
set(clang_sources ${sources})
list(FILTER sources EXCLUDE REGEX "/toolchains/(\\./)?frontend/")
list(REMOVE_ITEM clang_sources ${sources})

add_library(dpcxx-toolchains OBJECT ${sources})
target_link_libraries(dpcxx-toolchains PUBLIC dpcxx-phases dpcxx-wrapper)
dpcxx_use_pch(dpcxx-toolchains ir)

add_library(dpcxx-toolchains-clang OBJECT ${clang_sources} ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(dpcxx-toolchains-clang PUBLIC dpcxx-clang dpcxx-phases dpcxx-wrapper)
dpcxx_use_pch(dpcxx-toolchains-clang clang)
