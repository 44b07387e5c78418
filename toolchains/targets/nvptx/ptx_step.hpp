// The step `ptx`: from one image to the assembly that ptxas and the CUDA driver take.
#pragma once

#include "phases/steps/code_generation.hpp"

namespace dpcxx::nvptx {

inline constexpr FileType Ptx{"assembler", ".ptx", /*isDeviceCode=*/true};

template <template <const FileType &> class File> struct PtxStep {
  static constexpr llvm::StringLiteral Name = "ptx";
  File<type::Ir> image;
  step::CodeGeneration generation;
  std::string architecture;
  InstalledFile libdevice;
  File<Ptx> output;

  void fields(auto &field) {
    field.reads("", image);
    generation.fields(field);
    field("arch", architecture);
    field("libdevice", libdevice);
    field.writes("output", output);
  }
};

} // namespace dpcxx::nvptx
