// The options of the steps that turn one source file into an object.
#pragma once

#include "phases/graph/node.hpp"
#include "phases/steps/fields.hpp"

#include <array>

namespace dpcxx {
constexpr auto namesOf(Side) { return std::array{"plain", "host", "device"}; }
} // namespace dpcxx

namespace dpcxx::step {

/// Several passes read standard input, so it is saved first.
template <template <const FileType &> class File> struct SaveInput {
  static constexpr llvm::StringLiteral Name = "save-input";
  File<type::Source> output;

  void fields(auto &field) { field.writes("output", output); }
};

/// `Native` does what Clang's arguments say, and writes where they say.
enum class FrontendOutput { None, Dependencies, Preprocessed, Pch, Bitcode, Native };
constexpr auto namesOf(FrontendOutput) {
  return std::array{"none", "dependencies", "preprocessed", "pch", "bitcode", "native"};
}

/// Clang's front end, once for each side and target of a source file.
template <template <const FileType &> class File> struct Compile {
  /// A later device pass, for which this one generates code unless the file tells them apart.
  struct Follower {
    std::string pass, target;
    unsigned closureLimit = 0;
    Arguments clangArguments;

    void fields(auto &field) {
      field("follower", pass);
      field("follower-target", target);
      field("follower-closure-limit", closureLimit);
      field("follower-argument", clangArguments);
    }
  };
  static constexpr llvm::StringLiteral Name = "compile";
  Side side = Side::Plain;
  /// Its part of a bundle.
  std::string pass;
  std::string target;
  /// The most bytes that a kernel may capture; 0 for any number.
  unsigned closureLimit = 0;
  std::string cacheFolder, userPch;
  bool verbose = false, noRelocatableDeviceCode = false, noUnnamedKernels = false;
  bool instruments = false;
  FrontendOutput emit = FrontendOutput::None;
  std::optional<File<type::Source>> standardInput;
  std::optional<File<type::Any>> output;
  std::optional<File<type::KernelTable>> kernelTable;
  std::optional<File<type::Includes>> includes;
  /// What its leaders offer. It parses the file only if none of them has its code.
  std::vector<File<type::Offer>> offers;
  std::vector<Follower> followers;
  std::optional<File<type::Offer>> offer;
  Arguments clangArguments;

  void fields(auto &field) {
    field("side", side);
    field("pass", pass);
    field("target", target);
    field("closure-limit", closureLimit);
    field("cache-dir", cacheFolder);
    field("user-pch", userPch);
    field("verbose", verbose);
    field("no-rdc", noRelocatableDeviceCode);
    field("no-unnamed-kernels", noUnnamedKernels);
    field("instrument", instruments);
    field("emit", emit);
    field.reads("stdin", standardInput);
    field.writes("output", output);
    field.writes("kernel-table", kernelTable);
    field.writes("dependencies", includes);
    field.reads("take", offers);
    field.writes("offer", offer);
    field.each(followers);
    field.trailing(clangArguments);
  }
};

enum class WarningLevel { Warning, Error, Ignored };
/// -v prints these, and people search its output for "warning" and "error".
constexpr auto namesOf(WarningLevel) { return std::array{"report", "refuse", "ignore"}; }

/// Checks that all passes agree on the kernels, and packages the device code.
template <template <const FileType &> class File> struct Package {
  struct Unit {
    std::string target, architecture;
    /// Bitcode, or a module in the target's own format.
    File<type::Any> code;
    File<type::KernelTable> kernels;
    /// What the link must repeat.
    Arguments linkArguments;

    void fields(auto &field) {
      field("target", target);
      field("arch", architecture);
      field.reads("code", code);
      field.reads("table", kernels);
      field("link-argument", linkArguments);
    }
  };
  static constexpr llvm::StringLiteral Name = "package";
  std::string sourceName;
  File<type::KernelTable> hostKernels;
  std::vector<Unit> units;
  bool compresses = false;
  /// Of -Wsycl-kernel-macros.
  WarningLevel kernelMacros = WarningLevel::Warning;
  File<type::Package> package;

  void fields(auto &field) {
    field("source", sourceName);
    field.reads("host-table", hostKernels);
    field.each(units);
    field("compress", compresses);
    field("kernel-macros", kernelMacros);
    field.writes("output", package);
  }
};

enum class HostOutput { Object, Assembly, Bitcode, Ir };
constexpr auto namesOf(HostOutput) { return std::array{"object", "assembly", "bitcode", "ir"}; }

/// Puts the package into the host's module, and generates its code.
template <template <const FileType &> class File> struct HostBackend {
  static constexpr llvm::StringLiteral Name = "backend";
  File<type::Ir> module;
  File<type::KernelTable> kernelTable;
  std::optional<File<type::Package>> package;
  std::string cacheFolder;
  bool verbose = false;
  HostOutput emit = HostOutput::Object;
  File<type::Any> output;
  Arguments clangArguments;

  void fields(auto &field) {
    field.reads("", module);
    field.reads("kernel-table", kernelTable);
    field.reads("package", package);
    field("cache-dir", cacheFolder);
    field("verbose", verbose);
    field("emit", emit);
    field.writes("output", output);
    field.trailing(clangArguments);
  }
};

template <template <const FileType &> class File> struct PrintModule {
  static constexpr llvm::StringLiteral Name = "print-module";
  File<type::Ir> module;
  File<type::IrText> text;

  void fields(auto &field) {
    field.reads("", module);
    field.writes("output", text);
  }
};

template <template <const FileType &> class File> struct Assemble {
  static constexpr llvm::StringLiteral Name = "assemble";
  File<type::Assembly> assembly;
  std::string triple, sourceName;
  Arguments includeFolders;
  File<type::Object> object;

  void fields(auto &field) {
    field.reads("", assembly);
    field("triple", triple);
    field("name", sourceName);
    field("include", includeFolders);
    field.writes("output", object);
  }
};

enum class BundleKind { Preprocessed, Pch };
constexpr auto namesOf(BundleKind) { return std::array{"preprocessed", "pch"}; }

/// Joins each pass's preprocessed text, or precompiled header, into one file.
template <template <const FileType &> class File> struct Bundle {
  struct Part {
    std::string pass;
    File<type::Any> file;

    void fields(auto &field) {
      field("pass", pass);
      field.reads("part", file);
    }
  };
  static constexpr llvm::StringLiteral Name = "bundle";
  BundleKind kind = BundleKind::Preprocessed;
  std::vector<Part> parts;
  File<type::Any> bundle;

  void fields(auto &field) {
    field("kind", kind);
    field.each(parts);
    field.writes("output", bundle);
  }
};

/// One rule for make, from what all passes have included.
template <template <const FileType &> class File> struct Depfile {
  static constexpr llvm::StringLiteral Name = "depfile";
  std::vector<File<type::Includes>> includes;
  /// Already quoted for make.
  Arguments ruleTargets;
  bool systemHeaders = false, phonyRules = false;
  File<type::Dependencies> rule;

  void fields(auto &field) {
    field.reads("", includes);
    field("rule-target", ruleTargets);
    field("system-headers", systemHeaders);
    field("phony", phonyRules);
    field.writes("output", rule);
  }
};

} // namespace dpcxx::step
