add_executable(generated-kernels expressions.cpp kernel.cpp main.cpp statements.cpp synchronization.cpp)
target_include_directories(generated-kernels PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(generated-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The host's side of a program only launches kernels, so it is not optimised.
function(dpcxx_generated_test backend target level seed count)
  cmake_parse_arguments(PARSE_ARGV 5 test "" SUFFIX "FLAGS;ENVIRONMENT")
  set(name generated-${backend}${level}${test_SUFFIX})
  if(backend STREQUAL opencl)
    set(guard ${with_opencl_tools})
  endif()
  dpcxx_add_test(${name} ${guard} $<TARGET_FILE:generated-kernels> --seed=${seed} --count=${count} --
                 $<TARGET_FILE:dpcxx> -fsycl -fsycl-targets=${target} ${level} -Xarch_host -O0
                 ${test_FLAGS} -I${PROJECT_SOURCE_DIR})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "ONEAPI_DEVICE_SELECTOR=${backend}:*"
               ${test_ENVIRONMENT})
  # The CPU is never missing.
  if(backend STREQUAL native_cpu)
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE)
  endif()
endfunction()

dpcxx_generated_test(native_cpu native_cpu -O2 1 200)
dpcxx_generated_test(native_cpu native_cpu -O2 201 100 SUFFIX -strips
                     FLAGS -mllvm -cpu-strip-mine-threshold=0 ENVIRONMENT DPCXX_CPU_PORTABLE=avx2)
dpcxx_generated_test(native_cpu native_cpu -O0 301 100)
dpcxx_generated_test(opencl spir64 -O2 1 100)
if(DPCXX_PTXAS)
  dpcxx_generated_test(cuda nvptx64-nvidia-cuda -O2 1 300)
else()
  dpcxx_add_test(generated-cuda-O2 sh -c "echo skipped: no CUDA toolkit && exit 77")
endif()
