// The step `cpu-backend`: an image becomes an object file that the host link takes.
#pragma once

#include "phases/steps/code_generation.hpp"

#include <array>

namespace dpcxx::cpu {

enum class Output { Object, Assembly, Ir };
constexpr auto namesOf(Output) { return std::array{"object", "assembly", "ir"}; }

template <template <const FileType &> class File> struct BackendStep {
  static constexpr llvm::StringLiteral Name = "cpu-backend";
  File<type::Ir> image;
  step::CodeGeneration generation;
  /// For functions whose source file named none.
  std::string processor;
  Output emit = Output::Object;
  File<type::Any> output;

  void fields(auto &field) {
    field.reads("", image);
    generation.fields(field);
    field("cpu", processor);
    field("emit", emit);
    field.writes("output", output);
  }
};

} // namespace dpcxx::cpu
