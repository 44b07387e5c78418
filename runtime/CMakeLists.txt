file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib/dpcxx)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include/dpcxx-sycl SYMBOLIC)

dpcxx_sources(sources src)
add_library(dpcxx-runtime SHARED ${sources})
set_target_properties(dpcxx-runtime PROPERTIES OUTPUT_NAME dpcxx-rt SOVERSION 2)
target_include_directories(dpcxx-runtime PUBLIC include)
target_link_libraries(dpcxx-runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# A plug-in may be the only user of the runtime, whose threads outlive the plug-in.
target_link_options(dpcxx-runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
dpcxx_use_pch(dpcxx-runtime standard)

# A target's own settings sit beside its device library.
include(devicelib/DeviceLibrary.cmake)
file(GLOB parts CONFIGURE_DEPENDS devicelib/*/CMakeLists.txt tools/CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
