# Builds the shared sources and this folder's driver.cpp into libNAME.so.VERSION.
function(dpcxx_gpu_mock target name version)
  file(GLOB shared CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.cpp)
  add_library(${target} SHARED driver.cpp ${shared})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/runtime/include)
  # Two mocks may be in one process.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  dpcxx_use_pch(${target} standard)
endfunction()
