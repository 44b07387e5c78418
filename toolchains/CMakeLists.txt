dpcxx_sources(step_sources device host steps targets)
dpcxx_sources(frontend_sources frontend)
file(GLOB target_sources CONFIGURE_DEPENDS targets/*/driver/*.cpp)
list(REMOVE_ITEM step_sources ${target_sources} ${CMAKE_CURRENT_SOURCE_DIR}/targets/registry.cpp)

# What the driver knows of the targets.
add_library(dpcxx-targets STATIC ${target_sources} targets/registry.cpp)
target_link_libraries(dpcxx-targets PUBLIC dpcxx-phases)
dpcxx_use_pch(dpcxx-targets support)

# Object libraries, because steps register themselves and nothing else names their symbols.
add_library(dpcxx-toolchains OBJECT ${step_sources})
target_link_libraries(dpcxx-toolchains PUBLIC dpcxx-phases dpcxx-wrapper)
dpcxx_use_pch(dpcxx-toolchains ir)

add_library(dpcxx-toolchains-clang OBJECT ${frontend_sources})
target_link_libraries(dpcxx-toolchains-clang PUBLIC dpcxx-clang dpcxx-phases dpcxx-wrapper)
dpcxx_use_pch(dpcxx-toolchains-clang clang)
