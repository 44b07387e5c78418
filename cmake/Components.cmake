# Settings that every component shares. The build tree has the layout of an installed prefix.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-Wall -Wextra $<$<BOOL:${DPCXX_WERROR}>:-Werror>)
add_compile_options($<$<BOOL:${DPCXX_ASSERTIONS}>:-UNDEBUG>)
# Omitting fields is the point of a designated initialiser.
add_compile_options(-Wno-missing-designated-field-initializers)
if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
  add_link_options(--ld-path=${LLVM_TOOLS_BINARY_DIR}/ld.lld)
endif()
if(DPCXX_SANITIZE)
  add_compile_options(-fsanitize=${DPCXX_SANITIZE} -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(-fsanitize=${DPCXX_SANITIZE})
endif()

# Parsing LLVM's headers is most of the build, so each layer has a precompiled header.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
foreach(layer standard support ir clang)
  add_library(dpcxx-pch-${layer} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_include_directories(dpcxx-pch-${layer} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  file(STRINGS ${PROJECT_SOURCE_DIR}/cmake/pch/${layer}.txt headers)
  target_precompile_headers(dpcxx-pch-${layer} PRIVATE ${headers})
endforeach()

function(dpcxx_use_pch target layer)
  target_precompile_headers(${target} REUSE_FROM dpcxx-pch-${layer})
  # A precompiled header made with -fPIC does not load under -fPIE.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
endfunction()

# Sets `result` to the sources under the given folders.
function(dpcxx_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
