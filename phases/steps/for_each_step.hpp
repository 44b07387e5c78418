#pragma once

#include "phases/steps/fields.hpp"

namespace dpcxx::step {

/// Stands in for the executor when the lines of -### run in a shell. It runs the command once for
/// each element of the input lists, whose paths end its arguments, and gathers the output list.
template <template <const FileType &> class File> struct ForEach {
  static constexpr llvm::StringLiteral Name = "foreach";
  std::vector<File<type::Any>> inputs;
  File<type::Any> output;
  Arguments command;

  void fields(auto &field) {
    field.reads("input", inputs);
    field.writes("output", output);
    field.trailing(command);
  }
};

} // namespace dpcxx::step
