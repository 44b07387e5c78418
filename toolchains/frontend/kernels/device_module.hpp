// A device module holds kernels, SYCL_EXTERNAL functions, what they reach, and nothing else.
#pragma once

#include "toolchains/frontend/kernels/kernels.hpp"
#include "toolchains/frontend/pass.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class CodeGenerator;
class CodeGenOptions;
class CompilerInstance;
} // namespace clang

namespace dpcxx::frontend {

/// What `SYCL_EXTERNAL` attaches to a function.
inline constexpr llvm::StringLiteral ExternalAnnotation = "dpcxx.external";

/// Whether other files' device code may call this definition.
bool isExported(const clang::FunctionDecl &);

/// To be called before the code generator is made.
void configureDeviceCodeGeneration(clang::CodeGenOptions &);

/// To be called on a definition after parsing and before the code generator sees it.
void prepareForDevice(clang::FunctionDecl &);

/// Hands the generator what device code needs, completes the module through `finish`, checks it
/// and puts it into the form that the device link takes.
void generateDeviceModule(clang::CompilerInstance &, clang::CodeGenerator &, const OffloadedCode &,
                          const PassOptions &, llvm::function_ref<bool()> finish);

} // namespace dpcxx::frontend
