// Finds ocloc, Intel's offline compiler.
#pragma once

#include "support/arguments.hpp"

#include <string>

namespace dpcxx::intel {

struct Ocloc {
  /// Empty if there is none.
  std::string program;
  /// What else its results depend on. Empty if we cannot tell, and they must not be cached.
  Arguments libraries;
};

struct Facts {
  std::string translator;
  Ocloc ocloc;
};

Ocloc findOcloc();

} // namespace dpcxx::intel
