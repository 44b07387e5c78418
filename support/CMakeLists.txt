dpcxx_sources(sources .)
add_library(dpcxx-support STATIC ${sources})
target_link_libraries(dpcxx-support PUBLIC dpcxx-llvm PRIVATE Boost::headers)
dpcxx_use_pch(dpcxx-support support)
set_source_files_properties(llvm_programs.cpp PROPERTIES
  COMPILE_DEFINITIONS DPCXX_LLVM_PROGRAM_FOLDER="${LLVM_TOOLS_BINARY_DIR}")
