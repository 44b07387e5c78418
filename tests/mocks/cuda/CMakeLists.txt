add_library(mock-cuda SHARED driver.cpp graphs.cpp memory.cpp streams.cpp)
set_target_properties(mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(mock-cuda PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
dpcxx_use_pch(mock-cuda standard)
add_dependencies(e2e-nvidia mock-cuda)
target_link_libraries(unit-runtime-cuda_backend PRIVATE mock-cuda)
target_link_libraries(unit-runtime-scheduler_graphs PRIVATE mock-cuda)

find_path(DPCXX_CUDA_HEADERS cuda.h HINTS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda PATH_SUFFIXES include)
if(DPCXX_CUDA_HEADERS)
  target_sources(mock-cuda PRIVATE matches_toolkit.cpp)
  target_include_directories(mock-cuda SYSTEM PRIVATE ${DPCXX_CUDA_HEADERS})
endif()
