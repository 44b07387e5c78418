add_library(mock-cuda SHARED driver.cpp)
set_target_properties(mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
dpcxx_use_pch(mock-cuda standard)
add_dependencies(e2e-nvidia mock-cuda)
