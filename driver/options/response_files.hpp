#pragma once

#include "phases/planning/request.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// Replaces each `@file` by the file's words. An argument that names no file stays as it is.
/// The paths of the files are added to `read`.
llvm::Expected<Arguments> expandResponseFiles(const Arguments &, Arguments *read = nullptr);

/// Splits an option's value, such as that of -Xsycl-target-backend, as a shell would.
Arguments splitWords(llvm::StringRef);

} // namespace dpcxx
