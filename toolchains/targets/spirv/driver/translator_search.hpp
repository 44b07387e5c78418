// Finds llvm-spirv, the program of SPIRV-LLVM-Translator.
#pragma once

#include <string>

namespace dpcxx::spirv {

struct Facts {
  /// Empty if there is none.
  std::string translator;
};

/// Where scripts/setup puts it.
std::string toolsFolder();
std::string findTranslator();

} // namespace dpcxx::spirv
