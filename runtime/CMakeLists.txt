file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib/dpcxx)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include/dpcxx-sycl SYMBOLIC)

dpcxx_sources(sources src)
# The tools and the unit tests use what the library does not export.
add_library(dpcxx-runtime-objects OBJECT ${sources})
target_include_directories(dpcxx-runtime-objects PUBLIC include)
target_link_libraries(dpcxx-runtime-objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
dpcxx_use_pch(dpcxx-runtime-objects standard)

# The soname changes together with the tag in DPCXX_API and exports.map.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(dpcxx-runtime SHARED)
set_target_properties(dpcxx-runtime PROPERTIES OUTPUT_NAME dpcxx-rt SOVERSION 2 LINK_DEPENDS ${exports})
target_include_directories(dpcxx-runtime INTERFACE include)
target_link_libraries(dpcxx-runtime PRIVATE dpcxx-runtime-objects)
# A plug-in may be the only user of the runtime, whose threads outlive the plug-in.
target_link_options(dpcxx-runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                                          LINKER:--version-script=${exports})

# A target's own settings sit beside its device library.
include(devicelib/DeviceLibrary.cmake)
file(GLOB parts CONFIGURE_DEPENDS devicelib/*/CMakeLists.txt tools/CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
