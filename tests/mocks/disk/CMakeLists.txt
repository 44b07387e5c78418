add_library(mock-disk MODULE disk.cpp)
set_target_properties(mock-disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/mocks)
# It is loaded into every program of a build, sanitized or not.
target_compile_options(mock-disk PRIVATE -fno-sanitize=all)
target_link_options(mock-disk PRIVATE -fno-sanitize=all)
add_dependencies(e2e-faults mock-disk)
add_dependencies(e2e-cache_faults mock-disk)
