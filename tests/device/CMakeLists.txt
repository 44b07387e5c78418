# Each source is one program that dpcxx builds, and that then runs on every back end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(device-test-main OBJECT ../support/device_main.cpp)
target_link_libraries(device-test-main PRIVATE doctest::doctest)
target_include_directories(device-test-main PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)

# Never built: it puts the sources into the compilation database, for the linter.
add_library(device-test-sources OBJECT EXCLUDE_FROM_ALL ${sources} ${PROJECT_BINARY_DIR}/empty.cpp)
target_include_directories(device-test-sources SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_options(device-test-sources PRIVATE -Wno-unknown-attributes)
