include(../gpu/Mock.cmake)
dpcxx_gpu_mock(mock-cuda cuda 1)
add_dependencies(e2e-nvidia mock-cuda)
target_compile_definitions(e2e-nvidia PRIVATE DPCXX_PTXAS="${DPCXX_PTXAS}")
# They reach it only through dlopen.
target_link_libraries(unit-runtime-gpu_backend PRIVATE -Wl,--no-as-needed mock-cuda)
target_link_libraries(unit-runtime-scheduler_graphs PRIVATE -Wl,--no-as-needed mock-cuda)

find_path(DPCXX_CUDA_HEADERS cuda.h HINTS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda PATH_SUFFIXES include)
if(DPCXX_CUDA_HEADERS)
  target_sources(mock-cuda PRIVATE matches_toolkit.cpp)
  target_include_directories(mock-cuda SYSTEM PRIVATE ${DPCXX_CUDA_HEADERS})
endif()
