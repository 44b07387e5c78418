find_program(DPCXX_TABLEGEN llvm-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
file(GLOB target_options CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/toolchains/targets/*/driver/options.td)
list(TRANSFORM target_options REPLACE ".+" "include \"\\0\"\n" OUTPUT_VARIABLE includes)
string(JOIN "" includes ${includes})
file(CONFIGURE OUTPUT target_options.td CONTENT "${includes}")
add_custom_command(OUTPUT options.inc
  COMMAND ${DPCXX_TABLEGEN} -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIRS} -I .
          ${CMAKE_CURRENT_SOURCE_DIR}/options/options.td -o options.inc
  DEPENDS options/options.td ${target_options} VERBATIM)

# The unit tests link this, since the shared library exports only its public interface.
dpcxx_sources(sources options probe run library)
add_library(dpcxx-driver-core STATIC ${sources} options.inc)
target_include_directories(dpcxx-driver-core SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(dpcxx-driver-core PUBLIC include)
target_link_libraries(dpcxx-driver-core PUBLIC dpcxx-targets dpcxx-wrapper dpcxx-clang)
target_compile_definitions(dpcxx-driver-core PRIVATE DPCXX_VERSION="${PROJECT_VERSION}")
dpcxx_use_pch(dpcxx-driver-core support)

add_library(dpcxx-driver SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(dpcxx-driver PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,dpcxx-driver-core>)
target_link_options(dpcxx-driver PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map)
target_include_directories(dpcxx-driver INTERFACE include)
set_target_properties(dpcxx-driver PROPERTIES SOVERSION 1)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/dpcxx ${PROJECT_BINARY_DIR}/include/dpcxx SYMBOLIC)

# main/ uses only the public headers. worker/ runs the steps for the library.
dpcxx_sources(sources main worker)
add_library(dpcxx-program OBJECT ${sources})
target_include_directories(dpcxx-program PRIVATE include)
target_link_libraries(dpcxx-program PUBLIC dpcxx-phases)
dpcxx_use_pch(dpcxx-program support)

add_executable(dpcxx)
target_link_libraries(dpcxx PRIVATE dpcxx-program dpcxx-driver dpcxx-toolchains dpcxx-toolchains-clang)
