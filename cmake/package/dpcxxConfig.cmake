# find_package(dpcxx) gives:
#   dpcxx::dpcxx         the compiler
#   dpcxx::sycl          the flags that compile and link SYCL, as an interface library
#   add_sycl_to_target   applies those flags to a target, or to some of its sources
#   dpcxx::driver        the driver as a library
# The variable DPCXX_TARGETS, if set, lists the values for -fsycl-targets. dpcxx::sycl reads it here.
get_filename_component(_dpcxx_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(DPCXX_INCLUDE_DIR "${_dpcxx_prefix}/include/dpcxx-sycl")
set(DPCXX_RUNTIME_LIBRARY "${_dpcxx_prefix}/lib/libdpcxx-rt.so")

function(_dpcxx_sycl_flags result)
  list(JOIN DPCXX_TARGETS , targets)
  if(targets)
    set(${result} -fsycl "-fsycl-targets=${targets}" PARENT_SCOPE)
  else()
    set(${result} -fsycl PARENT_SCOPE)
  endif()
endfunction()

if(NOT TARGET dpcxx::dpcxx)
  add_executable(dpcxx::dpcxx IMPORTED)
  set_target_properties(dpcxx::dpcxx PROPERTIES IMPORTED_LOCATION "${_dpcxx_prefix}/bin/dpcxx")

  add_library(dpcxx::driver SHARED IMPORTED)
  set_target_properties(dpcxx::driver PROPERTIES
    IMPORTED_LOCATION "${_dpcxx_prefix}/lib/libdpcxx-driver.so.1"
    INTERFACE_INCLUDE_DIRECTORIES "${_dpcxx_prefix}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_17)

  # The include folder is for editors, which read the compilation database.
  add_library(dpcxx::sycl INTERFACE IMPORTED)
  _dpcxx_sycl_flags(_dpcxx_flags)
  set_target_properties(dpcxx::sycl PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:${_dpcxx_flags}>"
    INTERFACE_LINK_OPTIONS -fsycl
    INTERFACE_INCLUDE_DIRECTORIES "${DPCXX_INCLUDE_DIR}"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()

# add_sycl_to_target(TARGET <name> [SOURCES <file>...])
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TARGET SOURCES)
  if(NOT arg_TARGET)
    list(POP_FRONT arg_UNPARSED_ARGUMENTS arg_TARGET)
  endif()
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version MATCHES "^dpcxx")
    get_target_property(compiler dpcxx::dpcxx IMPORTED_LOCATION)
    message(FATAL_ERROR "add_sycl_to_target needs dpcxx as the C++ compiler. "
                        "Configure a new build folder with -DCMAKE_CXX_COMPILER=${compiler}")
  endif()

  _dpcxx_sycl_flags(flags)
  get_target_property(pch ${arg_TARGET} PRECOMPILE_HEADERS)
  # A precompiled header is built with the target's flags, so they must be the same for all sources.
  if(arg_SOURCES AND NOT pch)
    set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${arg_TARGET} APPEND PROPERTY COMPILE_OPTIONS ${flags})
  else()
    target_compile_options(${arg_TARGET} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  endif()
  get_target_property(include_dir dpcxx::sycl INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(${arg_TARGET} SYSTEM PRIVATE "${include_dir}")
  target_compile_features(${arg_TARGET} PRIVATE cxx_std_17)
  # Whatever links a static library does the device link for it.
  get_target_property(type ${arg_TARGET} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    target_link_options(${arg_TARGET} INTERFACE -fsycl)
  else()
    target_link_options(${arg_TARGET} PRIVATE -fsycl)
  endif()
endfunction()
