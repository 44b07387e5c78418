find_package(doctest REQUIRED)

add_library(doctest-main OBJECT support/doctest_main.cpp)
target_link_libraries(doctest-main PUBLIC doctest::doctest)
target_include_directories(doctest-main PRIVATE ${PROJECT_SOURCE_DIR})

add_library(test-workspace STATIC support/workspace.cpp)
target_link_libraries(test-workspace PUBLIC doctest::doctest)
dpcxx_use_pch(test-workspace standard)

set(with_opencl_tools ${CMAKE_CURRENT_SOURCE_DIR}/support/with_opencl_tools)

# Registers a test with the environment that tests/support/workspace.hpp reads.
function(dpcxx_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
    "DPCXX_TEST_BUILD_DIR=${PROJECT_BINARY_DIR};DPCXX_TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR};\
DPCXX_TOOLS_DIR=${DPCXX_TOOLS_DIR};OCL_ICD_VENDORS=${DPCXX_TOOLS_DIR}/etc/OpenCL/vendors;OCL_ICD_FILENAMES=;\
ROCM_PATH=${DPCXX_TOOLS_DIR}/rocm;\
DPCXX_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache;POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/pocl")
endfunction()

# One doctest program for each source file, so that CTest runs them side by side.
function(dpcxx_test_programs folder pch)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(source ${sources})
    cmake_path(GET source STEM stem)
    string(REPLACE / - name ${folder}-${stem})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE doctest-main test-workspace ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    dpcxx_use_pch(${name} ${pch})
    # doctest cannot skip at run time, so the cases that need a toolkit are a CTest entry of their own.
    file(READ ${source} text)
    string(REGEX MATCHALL "\nTEST_CASE" cases "${text}")
    string(REGEX MATCHALL "needs(Cuda|Rocm)\\(\\)\\)" marks "${text}")
    list(LENGTH cases count)
    list(LENGTH marks marked_count)
    if(NOT count EQUAL marked_count OR count EQUAL 0)
      dpcxx_add_test(${name} ${name} --test-suite-exclude=cuda,rocm)
    endif()
    string(TOLOWER "${marks}" marks)
    foreach(toolkit cuda rocm)
      if(marks MATCHES ${toolkit})
        dpcxx_add_test(${name}-${toolkit} ${CMAKE_CURRENT_SOURCE_DIR}/support/with_${toolkit}_toolkit
                       $<TARGET_FILE:${name}> --test-suite=${toolkit})
      endif()
    endforeach()
  endforeach()
endfunction()

dpcxx_test_programs(unit/phases support dpcxx-phases)
dpcxx_test_programs(unit/driver support dpcxx-driver-core)
dpcxx_test_programs(unit/wrapper ir dpcxx-wrapper)
dpcxx_test_programs(unit/toolchains ir dpcxx-toolchains)
dpcxx_test_programs(unit/runtime standard dpcxx-runtime-objects)
dpcxx_test_programs(library standard dpcxx-driver)
dpcxx_test_programs(e2e standard)

add_subdirectory(device)
add_subdirectory(generated)
add_subdirectory(fuzz)
add_subdirectory(lint)
add_subdirectory(toy_target)
file(GLOB mocks CONFIGURE_DEPENDS mocks/*/CMakeLists.txt)
foreach(mock ${mocks})
  cmake_path(GET mock PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
