find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(DPCXX_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(DPCXX_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(DPCXX_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Threads REQUIRED)

add_library(dpcxx-llvm INTERFACE)
target_include_directories(dpcxx-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(dpcxx-llvm INTERFACE LLVM)

add_library(dpcxx-clang INTERFACE)
target_link_libraries(dpcxx-clang INTERFACE ${DPCXX_CLANG_LIBRARY} dpcxx-llvm)

# scripts/setup puts PoCL, spirv-tools, llvm-spirv and cuobjdump here.
if(DEFINED ENV{DPCXX_TOOLS_DIR})
  set(default_tools_dir $ENV{DPCXX_TOOLS_DIR})
elseif(DEFINED ENV{XDG_DATA_HOME})
  set(default_tools_dir $ENV{XDG_DATA_HOME}/dpcxx/tools)
else()
  set(default_tools_dir $ENV{HOME}/.local/share/dpcxx/tools)
endif()
set(DPCXX_TOOLS_DIR ${default_tools_dir} CACHE PATH "Prefix of PoCL and the SPIR-V tools")
