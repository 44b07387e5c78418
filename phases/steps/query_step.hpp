#pragma once

#include "phases/steps/fields.hpp"

namespace dpcxx::step {

/// Has Clang's driver answer a question, such as -print-search-dirs.
struct Query {
  static constexpr llvm::StringLiteral Name = "query";
  /// Starts with the path of clang++.
  Arguments command;

  void fields(auto &field) { field.trailing(command); }
};

} // namespace dpcxx::step
