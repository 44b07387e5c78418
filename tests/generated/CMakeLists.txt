add_executable(generated-kernels expressions.cpp kernel.cpp main.cpp statements.cpp synchronization.cpp)
target_include_directories(generated-kernels PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(generated-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

function(dpcxx_generated_test backend target level seed count)
  set(name generated-${backend}${level})
  dpcxx_add_test(${name} generated-kernels --seed=${seed} --count=${count} --
                 $<TARGET_FILE:dpcxx> -fsycl -fsycl-targets=${target} ${level} -I${PROJECT_SOURCE_DIR})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "ONEAPI_DEVICE_SELECTOR=${backend}:*")
  # Only a GPU may be missing: set-up installs the other devices.
  if(NOT backend STREQUAL cuda)
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE)
  endif()
endfunction()

dpcxx_generated_test(native_cpu native_cpu -O2 1 300)
dpcxx_generated_test(native_cpu native_cpu -O0 301 100)
dpcxx_generated_test(opencl spir64 -O2 1 100)
if(DPCXX_PTXAS)
  dpcxx_generated_test(cuda nvptx64-nvidia-cuda -O2 1 300)
else()
  dpcxx_add_test(generated-cuda-O2 sh -c "echo skipped: no CUDA toolkit && exit 77")
endif()
