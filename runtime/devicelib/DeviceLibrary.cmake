add_custom_target(device-libraries ALL)

# Compiles the calling folder and devicelib/common into lib/dpcxx/device-<name>.bc.
# The remaining arguments are Clang's flags for the target.
function(dpcxx_device_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ../common/*.cpp)
  set(modules)
  foreach(source ${sources})
    cmake_path(GET source STEM stem)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${folder}-${stem}.bc)
    add_custom_command(OUTPUT ${module}
      COMMAND ${DPCXX_CLANG} -std=c++20 -O2 -Wall -Wextra $<$<BOOL:${DPCXX_WERROR}>:-Werror>
              -fno-exceptions -fno-rtti -fno-math-errno
              -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/runtime/include
              -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= ${ARGN}
              -MD -MF ${module}.d -emit-llvm -c ${source} -o ${module}
      DEPENDS ${source} DEPFILE ${module}.d COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND modules ${module})
  endforeach()
  set(library ${PROJECT_BINARY_DIR}/lib/dpcxx/device-${name}.bc)
  add_custom_command(OUTPUT ${library} COMMAND ${DPCXX_LLVM_LINK} ${modules} -o ${library}
                     DEPENDS ${modules} VERBATIM)
  add_custom_target(device-library-${name} DEPENDS ${library})
  add_dependencies(device-libraries device-library-${name})

  # Never built: it puts the sources into the compilation database, for the linter.
  add_library(device-library-${name}-sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(device-library-${name}-sources PRIVATE ../../include)
  list(JOIN ARGN " " flags)
  target_compile_options(device-library-${name}-sources PRIVATE "SHELL:${flags}")
endfunction()
