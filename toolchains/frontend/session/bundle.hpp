// A SYCL file has a pass for the host and one for each target, but `-E` and a precompiled header
// must each be one file. A bundle holds a part for each pass.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace dpcxx::frontend {

bool isBundle(llvm::StringRef bytes);

/// The part for `pass`, in a bundle of either kind. `file` is for messages.
llvm::Expected<llvm::StringRef> partOfBundle(llvm::StringRef bytes, llvm::StringRef pass,
                                             llvm::StringRef file);

} // namespace dpcxx::frontend
