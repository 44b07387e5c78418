add_library(mock-opencl MODULE driver.cpp)
set_target_properties(mock-opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/mocks)
dpcxx_use_pch(mock-opencl standard)
add_dependencies(e2e-opencl_drivers mock-opencl)
