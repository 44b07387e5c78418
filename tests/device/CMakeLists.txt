# Each source is one program that dpcxx builds in several ways, and that then runs on every back end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(device-test-main OBJECT ../support/device_main.cpp)
target_link_libraries(device-test-main PRIVATE doctest::doctest)
target_include_directories(device-test-main PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)

function(dpcxx_device_test source variant backends)
  cmake_path(GET source STEM stem)
  set(name device-${stem}-${variant})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  dpcxx_add_test(${name}-build ${CMAKE_CURRENT_SOURCE_DIR}/build_and_validate ${program}
                 ${source} $<TARGET_OBJECTS:device-test-main> -I${PROJECT_SOURCE_DIR} ${ARGN})
  set_tests_properties(${name}-build PROPERTIES FIXTURES_SETUP ${name})
  foreach(backend ${backends})
    dpcxx_add_test(${name}-${backend} ${program})
    set_tests_properties(${name}-${backend} PROPERTIES FIXTURES_REQUIRED ${name})
    set_property(TEST ${name}-${backend} APPEND PROPERTY ENVIRONMENT "ONEAPI_DEVICE_SELECTOR=${backend}:*")
    # Only a GPU may be missing: set-up installs the other devices.
    if(NOT backend STREQUAL cuda)
      set_property(TEST ${name}-${backend} PROPERTY SKIP_RETURN_CODE)
    endif()
  endforeach()
endfunction()

set(targets spir64,native_cpu)
find_program(DPCXX_PTXAS ptxas HINTS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
set(all_targets ${targets})
if(DPCXX_PTXAS)
  string(APPEND all_targets ,nvptx64-nvidia-cuda)
endif()

foreach(source ${sources})
  # The standard matters most to the tests of ordinary C++, so only those pay for a second target.
  set(newest_targets spir64)
  set(newest_backends opencl)
  if(source MATCHES "/(c_library|kernel_language)\\.cpp$")
    set(newest_targets ${targets})
    list(APPEND newest_backends native_cpu)
  endif()
  dpcxx_device_test(${source} optimized "native_cpu;opencl;cuda" -O2 -std=c++17 -fsycl-targets=${all_targets})
  dpcxx_device_test(${source} debug "native_cpu;opencl" -O0 -g -std=c++20 -fsycl-targets=${targets})
  dpcxx_device_test(${source} translator "${newest_backends}" -O2 -std=c++23 -fsycl-targets=${newest_targets}
                    -fno-sycl-use-spirv-backend-for-spirv-gen)
endforeach()
