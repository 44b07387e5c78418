#pragma once

#include <string>

namespace dpcxx::frontend {

/// A file that a pass reads.
struct Dependency {
  std::string path;
  bool isSystem = false;
  void fields(auto &message) { message(path, isSystem); }
};

} // namespace dpcxx::frontend
