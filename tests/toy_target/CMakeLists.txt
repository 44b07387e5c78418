# A dpcxx with one more target. The folder is laid out like those in toolchains/targets/, where the
# build would find it by itself.
add_executable(dpcxx-toy driver/target.cpp image_format.cpp toy_step.cpp
                         ${PROJECT_SOURCE_DIR}/toolchains/targets/registry.cpp)
target_compile_definitions(dpcxx-toy PRIVATE DPCXX_TARGET_LIST="tests/toy_target/targets.def")
target_link_libraries(dpcxx-toy PRIVATE dpcxx-program dpcxx-driver-core dpcxx-toolchains
                                        dpcxx-toolchains-clang)
# Like bin/, this folder is right under the prefix.
set_target_properties(dpcxx-toy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
dpcxx_use_pch(dpcxx-toy ir)
