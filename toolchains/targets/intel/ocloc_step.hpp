// The steps that follow `spirv`: `ocloc`, from one image's SPIR-V to the binary for one device, and
// `intel-archive`, which puts them all together (runtime/abi/intel_image.hpp).
#pragma once

#include "toolchains/targets/spirv/spirv_step.hpp"

namespace dpcxx::intel {

inline constexpr FileType Binary{"intel-binary", ".bin", /*isDeviceCode=*/true};
inline constexpr FileType Archive{"intel-archive", ".a", /*isDeviceCode=*/true};

/// Stands for the binary of a device that lacks a feature which the image needs.
inline constexpr llvm::StringLiteral NoBinary = "none\n";

template <template <const FileType &> class File> struct OclocStep {
  static constexpr llvm::StringLiteral Name = "ocloc";
  File<spirv::SpirV> module;
  InstalledFile program;
  File<Binary> output;
  /// Beside those that name the files.
  Arguments arguments;

  void fields(auto &field) {
    field.reads("", module);
    field("program", program);
    field.writes("output", output);
    field.trailing(arguments);
  }
};

template <template <const FileType &> class File> struct ArchiveStep {
  struct Member {
    std::string device;
    File<Binary> binary;

    void fields(auto &field) {
      field("device", device);
      field.reads("binary", binary);
    }
  };
  static constexpr llvm::StringLiteral Name = "intel-archive";
  File<spirv::SpirV> module;
  std::vector<Member> members;
  File<Archive> output;

  void fields(auto &field) {
    field.reads("", module);
    field.each(members);
    field.writes("output", output);
  }
};

} // namespace dpcxx::intel
