// The step `toy`: an image's "code" is a list of its kernels and the functions that they call.
#pragma once

#include "phases/steps/code_generation.hpp"

namespace dpcxx::toy {

inline constexpr FileType Listing{"toy-listing", ".listing", /*isDeviceCode=*/true};

template <template <const FileType &> class File> struct ToyStep {
  static constexpr llvm::StringLiteral Name = "toy";
  File<type::Ir> image;
  step::CodeGeneration generation;
  std::string architecture;
  File<Listing> output;

  void fields(auto &field) {
    field.reads("", image);
    generation.fields(field);
    field("arch", architecture);
    field.writes("output", output);
  }
};

} // namespace dpcxx::toy
