// The attributes of SYCL kernels, which stock Clang does not know.
#pragma once

#include "wrapper/kernel_record.hpp"

#include <functional>

namespace clang {
class CompilerInstance;
class FunctionDecl;
class Token;
} // namespace clang

namespace dpcxx::frontend {

/// Teaches the spellings to every Clang in this process.
void registerKernelAttributes();

/// Makes one compiler parse them. To be called just before it parses. The result must see each
/// token that the parser gets.
std::function<void(const clang::Token &)> enableKernelAttributes(clang::CompilerInstance &);

/// Copies what a kernel's call operator requires into its record, and reports bad arguments.
void readKernelAttributes(const clang::FunctionDecl &callOperator, KernelRecord &);

} // namespace dpcxx::frontend
