add_library(own-declarations MODULE own_declarations.cpp)
target_include_directories(own-declarations SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(own-declarations PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
dpcxx_use_pch(own-declarations clang)
