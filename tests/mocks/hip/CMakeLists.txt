include(../gpu/Mock.cmake)
dpcxx_gpu_mock(mock-hip amdhip64 6)
add_dependencies(unit-runtime-gpu_backend mock-hip)
add_dependencies(unit-runtime-hip_backend mock-hip)
add_dependencies(unit-runtime-scheduler_graphs mock-hip)

# What holds for every GPU is tested once more on each version of this mock.
foreach(run gpu_backend:6 gpu_backend:7 scheduler_graphs:7)
  string(REPLACE : ";" run ${run})
  list(POP_FRONT run test version)
  dpcxx_add_test(unit-runtime-${test}-hip${version} unit-runtime-${test})
  set_property(TEST unit-runtime-${test}-hip${version} APPEND PROPERTY ENVIRONMENT
               DPCXX_HIP_LIBRARY=$<TARGET_FILE:mock-hip> MOCK_HIP_VERSION=${version})
endforeach()

dpcxx_add_test(mock-hip-matches-rocm ${CMAKE_CURRENT_SOURCE_DIR}/check_against_rocm ${CMAKE_CXX_COMPILER})
