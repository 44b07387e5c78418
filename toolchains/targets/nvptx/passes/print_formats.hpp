#pragma once

#include <llvm/IR/Module.h>

namespace dpcxx::nvptx {

/// Clang turns `printf` into the driver's `vprintf`. Unless the format is a literal that the driver
/// knows, this calls the device library instead, which translates it (see format_translator.hpp).
void translatePrintFormats(llvm::Module &);

} // namespace dpcxx::nvptx
