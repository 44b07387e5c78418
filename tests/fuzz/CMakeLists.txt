# A libFuzzer program for each parser of ours. CTest replays their seeds; scripts/fuzz searches.

# The front end's readers, which need nothing of Clang.
set(front_end frontend/session/bundle.cpp frontend/kernels/kernel_table.cpp
              frontend/header_cache/layer.cpp)
list(TRANSFORM front_end PREPEND ${PROJECT_SOURCE_DIR}/toolchains/)
add_library(fuzzed-front-end STATIC ${front_end})
target_link_libraries(fuzzed-front-end PUBLIC dpcxx-phases)
set_target_properties(fuzzed-front-end PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
dpcxx_use_pch(fuzzed-front-end support)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
dpcxx_add_test(fuzz-seeds ${CMAKE_CURRENT_SOURCE_DIR}/make_seeds ${seeds})
set_tests_properties(fuzz-seeds PROPERTIES FIXTURES_SETUP fuzz-seeds)

function(dpcxx_fuzz_target name pch)
  add_executable(fuzz-${name} ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN} -fsanitize=fuzzer)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  dpcxx_use_pch(fuzz-${name} ${pch})
  dpcxx_add_test(fuzz-${name} sh -c [["$0" "$1"/*]] $<TARGET_FILE:fuzz-${name}> ${seeds}/${name})
  set_tests_properties(fuzz-${name} PROPERTIES FIXTURES_REQUIRED fuzz-seeds)
endfunction()

dpcxx_fuzz_target(fat_objects support dpcxx-toolchains)
dpcxx_fuzz_target(image_tables support dpcxx-toolchains fuzzed-front-end)
dpcxx_fuzz_target(device_selector standard dpcxx-runtime-objects)
dpcxx_fuzz_target(bundles support fuzzed-front-end dpcxx-toolchains)
dpcxx_fuzz_target(cache_entries support fuzzed-front-end dpcxx-driver-core dpcxx-runtime-objects)

# Only the parsers report coverage, so that nothing else distracts the search.
if(DPCXX_SANITIZE MATCHES address)
  set(parsers wrapper/*.cpp support/pack.cpp support/disk_store.cpp runtime/src/platform/device_filter.cpp
              runtime/src/backends/disk_cache.cpp tests/fuzz/*.cpp)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB parsers ${parsers} ${front_end})
  set_source_files_properties(${parsers}
    TARGET_DIRECTORY dpcxx-wrapper dpcxx-support dpcxx-driver-core dpcxx-runtime-objects fuzzed-front-end
    PROPERTIES COMPILE_OPTIONS "-O1;-fsanitize=fuzzer-no-link" SKIP_PRECOMPILE_HEADERS ON)
endif()
