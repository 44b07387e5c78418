// The options of the steps that link device code and hand it to the host's link.
#pragma once

#include "phases/steps/fields.hpp"

#include <array>

namespace dpcxx::step {

/// What each archive member that the linker takes must hold, if it has device code at all.
enum class Required { Nothing, Target, Architecture };
constexpr auto namesOf(Required) { return std::array{"nothing", "target", "architecture"}; }

/// Gathers one target's units.
template <template <const FileType &> class File> struct Unbundle {
  static constexpr llvm::StringLiteral Name = "unbundle";
  std::string target, architecture;
  /// The program that turns modules in the target's own format into bitcode.
  InstalledFile moduleReader;
  Required required = Required::Nothing;
  std::vector<File<type::Package>> packages;
  std::vector<File<type::Any>> modules;
  /// Objects and archives.
  std::vector<File<type::Any>> containers;
  std::optional<File<type::Image>> trialLink;
  File<type::Units> units;

  void fields(auto &field) {
    field("target", target);
    field("arch", architecture);
    field("module-reader", moduleReader);
    field("required", required);
    field.reads("package", packages);
    field.reads("module", modules);
    field.reads("", containers);
    field.reads("selection", trialLink);
    field.writes("output", units);
  }
};

template <template <const FileType &> class File> struct DeviceLink {
  static constexpr llvm::StringLiteral Name = "device-link";
  File<type::Units> units;
  InstalledFile library;
  File<type::Ir> linked;

  void fields(auto &field) {
    field.reads("", units);
    field("library", library);
    field.writes("output", linked);
  }
};

enum class SplitMode { Off, PerKernel, PerSource, Auto };
constexpr auto namesOf(SplitMode) { return std::array{"off", "per_kernel", "per_source", "auto"}; }

/// How a target's images are cut into parts, each of which is compiled and cached by itself.
struct Parts {
  /// The usual size of a part of small kernels, in instructions after inlining: enough to outweigh
  /// what the target's tools take to start. With 0, an image has one part.
  unsigned size = 0;
  /// Their code cannot be linked. So each is an image, unless the user has said what images are.
  bool areImages = false;

  void fields(auto &field) {
    field("part-size", size);
    field("parts-are-images", areImages);
  }
};

template <template <const FileType &> class File> struct PostLink {
  static constexpr llvm::StringLiteral Name = "post-link";
  File<type::Ir> linked;
  InstalledFile library;
  SplitMode split = SplitMode::Auto;
  Parts parts;
  /// What else decides the parts' code. It goes into the names of their entry points, because a
  /// host link merges the functions of one name.
  Arguments codeOptions;
  /// A list, with the parts of all images.
  File<type::Ir> images;
  File<type::Properties> properties;

  void fields(auto &field) {
    field.reads("", linked);
    field("library", library);
    field("split", split);
    parts.fields(field);
    field("code-option", codeOptions);
    field.writes("images", images);
    field.writes("properties", properties);
  }
};

/// The number of images is known only at run time, so the linker gets host code as one archive.
template <template <const FileType &> class File> struct ArchiveImages {
  static constexpr llvm::StringLiteral Name = "archive";
  File<type::Object> images;
  File<type::Archive> archive;

  void fields(auto &field) {
    field.reads("", images);
    field.writes("output", archive);
  }
};

template <template <const FileType &> class File> struct Wrapper {
  struct Images {
    std::string target, architecture;
    File<type::Any> code;
    File<type::Properties> properties;
    std::string buildOptions;

    void fields(auto &field) {
      field("target", target);
      field("arch", architecture);
      field.reads("code", code);
      field.reads("properties", properties);
      field("build-options", buildOptions);
    }
  };
  static constexpr llvm::StringLiteral Name = "wrapper";
  std::string triple;
  bool compresses = false;
  std::vector<Images> images;
  File<type::Ir> wrapper;

  void fields(auto &field) {
    field("triple", triple);
    field("compress", compresses);
    field.each(images);
    field.writes("output", wrapper);
  }
};

template <template <const FileType &> class File> struct Llc {
  static constexpr llvm::StringLiteral Name = "llc";
  File<type::Ir> module;
  bool hasLargeData = false;
  File<type::Object> object;

  void fields(auto &field) {
    field.reads("", module);
    field("large-data", hasLargeData);
    field.writes("output", object);
  }
};

/// The linker's rule for make names temporary files, so a build system would link for ever.
template <template <const FileType &> class File> struct LinkDepfile {
  static constexpr llvm::StringLiteral Name = "link-depfile";
  File<type::Dependencies> linkersRule;
  File<type::Image> image;
  std::string ruleTarget;
  std::vector<File<type::Any>> temporaryInputs;
  File<type::Dependencies> rule;

  void fields(auto &field) {
    field.reads("", linkersRule);
    field.reads("image", image);
    field("rule-target", ruleTarget);
    field.reads("temporary", temporaryInputs);
    field.writes("output", rule);
  }
};

} // namespace dpcxx::step
