#pragma once

#include <llvm/IR/Module.h>

namespace clang {
class ASTContext;
class CodeGenerator;
} // namespace clang

namespace dpcxx::frontend {

/// Moves each `work_group_static` variable to a block of local memory that is named after it. So
/// one in a function is static, whether or not it says so.
void placeWorkGroupStatics(clang::ASTContext &, clang::CodeGenerator &);

} // namespace dpcxx::frontend
