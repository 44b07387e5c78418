// The step `spirv`: from one image, or with --relocatable from one compile's module, to SPIR-V.
#pragma once

#include "phases/steps/code_generation.hpp"

#include <array>

namespace dpcxx::spirv {

inline constexpr FileType SpirV{"spirv", ".spv", /*isDeviceCode=*/true};

enum class Engine { Llvm, Translator };
constexpr auto namesOf(Engine) { return std::array{"llvm", "translator"}; }

template <template <const FileType &> class File> struct SpirVStep {
  static constexpr llvm::StringLiteral Name = "spirv";
  File<type::Ir> image;
  step::CodeGeneration generation;
  /// What `if_architecture_is` sees, as the value of its enumeration.
  unsigned knownArchitecture = 0;
  Engine engine = Engine::Llvm;
  InstalledFile translator;
  Arguments translatorArguments;
  File<SpirV> output;
  /// Gets the IR that the engine gets.
  std::optional<File<type::IrText>> legalIr;

  void fields(auto &field) {
    field.reads("", image);
    generation.fields(field);
    field("known-architecture", knownArchitecture);
    field("engine", engine);
    field("llvm-spirv", translator);
    field("translator-argument", translatorArguments);
    field.writes("output", output);
    field.writes("legal-ir", legalIr);
  }
};

} // namespace dpcxx::spirv
