#include "toolchains/frontend/session/advice.hpp"

#include "support/sycl_headers.hpp"

#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

namespace dpcxx::frontend {

using Engine = clang::DiagnosticsEngine;

constexpr const char *MissingExtension =
    "dpcxx may lack this extension: docs/sycl-support.md lists them, and its feature macro tells";

static llvm::StringRef textArgument(const clang::Diagnostic &info, unsigned index) {
  return index < info.getNumArgs() && info.getArgKind(index) == Engine::ak_std_string
             ? llvm::StringRef(info.getArgStdStr(index))
             : "";
}

static std::string remedyForHeader(llvm::StringRef header) {
  if (header == "sycl/sycl.hpp" || header == "CL/sycl.hpp")
    return "compile and link with -fsycl";
  if (header.starts_with("sycl/ext/") || header.starts_with("sycl/khr/"))
    return MissingExtension;
  if (header.starts_with("oneapi/dpl/"))
    return "oneDPL is not installed. Get it from https://github.com/uxlfoundation/oneDPL, and "
           "install it in dpcxx's prefix, ~/.local or /usr/local, or set DPL_ROOT";
  if (header.starts_with("oneapi/math") || header.starts_with("oneapi/mkl"))
    return "oneMath, which also gives oneMKL's SYCL interface, is not installed. Build "
           "https://github.com/uxlfoundation/oneMath with dpcxx, and install it in dpcxx's prefix, "
           "~/.local or /usr/local, or set ONEMATH_ROOT";
  if (header.starts_with("dpct/"))
    return "it comes with SYCLomatic; name that tool's include folder with -I";
  return header == "omp.h" ? "OpenMP is not installed (Debian: libomp-22-dev)" : "";
}

static bool namesExtensionNamespace(const clang::Diagnostic &info) {
  if (info.getNumArgs() < 2 || info.getArgKind(1) != Engine::ak_declcontext)
    return false;
  const auto *scope = reinterpret_cast<const clang::DeclContext *>(info.getRawArg(1));
  const auto *space = llvm::dyn_cast<clang::NamespaceDecl>(scope);
  const std::string name = space ? space->getQualifiedNameAsString() + "::" : "";
  return name.starts_with("sycl::ext::") || name.starts_with("sycl::khr::");
}

std::string remedyFor(const clang::Diagnostic &info) {
  switch (info.getID()) {
  case clang::diag::err_pp_file_not_found:
    return remedyForHeader(textArgument(info, 0));
  case clang::diag::err_no_member:
  case clang::diag::err_no_member_template:
  case clang::diag::err_typename_nested_not_found:
    return namesExtensionNamespace(info) ? MissingExtension : "";
  default:
    return "";
  }
}

std::string libraryAssertionOf(const clang::Diagnostic &info) {
  if (info.getID() != clang::diag::err_static_assert_requirement_failed)
    return "";
  const clang::SourceManager &sources = info.getSourceManager();
  const bool isOurs = isSyclHeader(sources.getFilename(sources.getFileLoc(info.getLocation())));
  return isOurs ? textArgument(info, 2).str() : "";
}

} // namespace dpcxx::frontend
