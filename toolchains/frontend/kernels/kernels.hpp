// What a file offloads, as its syntax tree shows it: kernels, and the variables that host and
// device share by name.
#pragma once

#include "wrapper/kernel_record.hpp"

#include <clang/AST/ASTContext.h>

#include <string>
#include <vector>

namespace dpcxx::frontend {

struct Kernel {
  /// The instantiation of `kernel_handle` or `kernel_entry`.
  clang::FunctionDecl *instance = nullptr;
  clang::QualType closure, function;
  /// Where the user's function object is defined.
  clang::SourceLocation location;
  std::string symbol;
  bool isUnnamedLambda = false;
  KernelRecord record;

  bool exceeds(unsigned closureLimit) const {
    return closureLimit != 0 && record.closureSize > closureLimit;
  }
};

/// A file's kernels, and the definitions that they might reach.
struct OffloadedCode {
  std::vector<Kernel> kernels;
  std::vector<clang::FunctionDecl *> functions;
  std::vector<clang::VarDecl *> variables;
};

/// The instantiations of the template in `sycl::detail`, in the order of the source. Reports two
/// kernels under one name.
std::vector<Kernel> findKernels(clang::ASTContext &, llvm::StringRef templateName);

/// The instantiations of `kernel_name_handle`; only `instance` and the record's name are set.
std::vector<Kernel> findKernelNames(clang::ASTContext &);

/// Whether it is a `specialization_id` or a `device_global`.
bool isSharedVariable(const clang::VarDecl &);
std::string symbolOf(const clang::VarDecl &);

/// The path as outputs may hold it, after `-ffile-prefix-map`.
std::string recordedFileName(const clang::ASTContext &, llvm::StringRef path);

} // namespace dpcxx::frontend
