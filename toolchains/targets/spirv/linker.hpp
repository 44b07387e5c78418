// Joins the separately compiled parts of an image, so that a driver builds one program and not
// many.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace dpcxx::spirv {

/// The modules come from LLVM's back end. They call nothing in one another, and their entry points
/// have different names.
llvm::Expected<std::string> linkModules(llvm::ArrayRef<llvm::StringRef> modules);

} // namespace dpcxx::spirv
