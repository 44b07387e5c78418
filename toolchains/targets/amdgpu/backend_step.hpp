// The step `amdgpu`: from one image to an object that lld links into a code object, or from a
// relocatable module to assembly.
#pragma once

#include "phases/steps/code_generation.hpp"

namespace dpcxx::amdgpu {

/// Begins the remark in which the step reports its kernels' resources. Each further line has a
/// kernel's symbol, and then the numbers of `KernelResources`.
inline constexpr llvm::StringLiteral ResourceReport = "resources of AMD kernels";

template <template <const FileType &> class File> struct BackendStep {
  static constexpr llvm::StringLiteral Name = "amdgpu";
  File<type::Ir> image;
  step::CodeGeneration generation;
  std::string architecture;
  InstalledFile ocml, ockl;
  bool reportsResources = false;
  File<type::Any> output;

  void fields(auto &field) {
    field.reads("", image);
    generation.fields(field);
    field("arch", architecture);
    field("ocml", ocml);
    field("ockl", ockl);
    field("report-resources", reportsResources);
    field.writes("output", output);
  }
};

} // namespace dpcxx::amdgpu
