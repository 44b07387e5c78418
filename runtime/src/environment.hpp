#pragma once

#include <cstdlib>
#include <string>

namespace dpcxx::runtime {

/// Empty if the variable is not set, and in a set-user-ID program: some name code to load.
inline std::string environment(const char *name) {
  const char *value = secure_getenv(name);
  return value ? value : "";
}

} // namespace dpcxx::runtime
