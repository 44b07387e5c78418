// The closed set of node kinds. `Name` is the kind's word in the phase dump.
#pragma once

#include "phases/graph/command.hpp"

#include <variant>

namespace dpcxx::node {

using enum FileType;
template <FileType Type> using Maybe = std::optional<File<Type>>;

struct Input {
  static constexpr const char *Name = "input";
  FileId file;
  std::string language;
  /// Several passes read standard input, so a step saves it first.
  bool savesStandardInput = false;
  Command command() const;
};

/// What all of one pass's runs of Clang's front end share.
struct ClangPass {
  Arguments stepOptions, clangArguments;
  Maybe<Source> standardInput;
};

struct Preprocess {
  static constexpr const char *Name = "preprocessor";
  enum class Makes { Nothing, Text, IncludesOnly };
  Makes makes;
  ClangPass pass;
  File<Source> source;
  File<Preprocessed> text;
  Maybe<Includes> includes;
  Command command() const;
};

struct Compile {
  static constexpr const char *Name = "compiler";
  struct Module {
    File<Ir> ir;
    File<KernelTable> kernels;
  };
  ClangPass pass;
  File<Preprocessed> text;
  std::variant<Module, File<Pch>, File<None>> result;
  Maybe<Includes> includes;
  Command command() const;
};

/// Checks that all passes agree on the kernels, and packages the device code.
struct Offload {
  static constexpr const char *Name = "offload";
  struct Unit {
    Target target;
    std::variant<File<Ir>, File<SpirV>> code;
    File<KernelTable> kernels;
  };
  std::string sourceName;
  File<KernelTable> hostKernels;
  std::vector<Unit> units;
  Arguments stepOptions;
  File<Package> package;
  Command command() const;
};

/// What code generation for the host starts from.
struct HostModule {
  File<Ir> ir;
  Maybe<Package> package;
  Arguments clangArguments;
};

struct Backend {
  static constexpr const char *Name = "backend";
  bool fused;
  HostModule module;
  std::variant<File<Assembly>, File<Ir>, File<IrText>> result;
  Command command() const;
};

/// LLVM writes an object straight from the IR, so this never reads the assembly text.
struct Assemble {
  static constexpr const char *Name = "assembler";
  File<Assembly> assembly;
  HostModule module;
  bool linkTimeOptimization;
  File<Object> object;
  Command command() const;
};

/// All of Clang's phases for a source that is not SYCL, in one run.
struct PlainCompile {
  static constexpr const char *Name = "compiler";
  File<Source> source;
  Arguments clangArguments;
  FileId result;
  bool writesResult;
  Command command() const;
};

struct AssembleText {
  static constexpr const char *Name = "assembler";
  File<Assembly> assembly;
  Arguments stepOptions;
  File<Object> object;
  Command command() const;
};

/// Joins each pass's preprocessed text, or precompiled header, into one file.
struct Bundle {
  static constexpr const char *Name = "bundler";
  std::string kind;
  std::vector<std::pair<std::string, FileId>> parts;
  FileId bundle;
  Command command() const;
};

struct Depfile {
  static constexpr const char *Name = "dependencies";
  std::vector<File<Includes>> includes;
  Arguments stepOptions;
  File<Dependencies> rule;
  Command command() const;
};

struct PrintIr {
  static constexpr const char *Name = "backend";
  File<Ir> ir;
  File<IrText> text;
  Command command() const;
};

struct Unbundle {
  static constexpr const char *Name = "unbundler";
  std::vector<File<Package>> packages;
  std::vector<File<SpirV>> modules;
  /// Objects and archives.
  std::vector<FileId> containers;
  Maybe<Image> trialLink;
  Arguments stepOptions;
  File<Units> units;
  Command command() const;
};

/// A step that turns one file into another. Given a list, it runs once for each image.
template <FileType From, FileType To> struct Translation {
  File<From> from;
  File<To> to;
  Arguments stepOptions;

  Command commandOf(const char *step) const {
    return Command::step(step).read("", from).addEach("", stepOptions).write("--output=", to);
  }
};

struct DeviceLink : Translation<Units, Ir> {
  static constexpr const char *Name = "linker";
  Command command() const { return commandOf("device-link"); }
};

struct PostLink {
  static constexpr const char *Name = "sycl-post-link";
  File<Ir> linked;
  Arguments stepOptions;
  File<Ir> images;
  File<Properties> properties;
  Command command() const;
};

struct LlvmSpirv : Translation<Ir, SpirV> {
  static constexpr const char *Name = "llvm-spirv";
  Command command() const { return commandOf("spirv"); }
};

/// The step of a target that generates its code.
template <FileType To> struct DeviceBackend : Translation<Ir, To> {
  static constexpr const char *Name = "backend";
  const char *step;
  Command command() const { return this->commandOf(step); }
};

struct Ptxas {
  static constexpr const char *Name = "ptxas";
  std::string program, architecture;
  Arguments options;
  File<Ptx> ptx;
  File<Cubin> cubin;
  Command command() const;
};

/// Keeps the PTX beside the machine code, for cards newer than the architecture.
struct CudaFatbinary {
  static constexpr const char *Name = "fatbinary";
  std::string program, architecture;
  File<Cubin> cubin;
  File<Ptx> ptx;
  File<Fatbinary> fatbinary;
  Command command() const;
};

/// The number of CPU images is known only at run time, so the linker gets them as one archive.
struct ArchiveImages {
  static constexpr const char *Name = "archive";
  File<Object> images;
  File<Archive> archive;
  Command command() const;
};

struct OffloadWrapper {
  static constexpr const char *Name = "offload-wrapper";
  struct Images {
    Target target;
    File<Properties> properties;
    std::variant<File<SpirV>, File<Fatbinary>, File<Object>> code;
    std::string buildOptions;
  };
  std::vector<Images> images;
  Arguments stepOptions;
  File<Ir> wrapper;
  Command command() const;
};

struct Llc : Translation<Ir, Object> {
  static constexpr const char *Name = "llc";
  Command command() const { return commandOf("llc"); }
};

struct HostLink {
  static constexpr const char *Name = "linker";
  std::string program;
  /// Literal arguments, and objects or archives.
  std::vector<std::variant<std::string, FileId>> arguments;
  std::variant<File<Image>, File<Object>> result;
  /// What the linker's --dependency-file gets.
  std::optional<File<Dependencies>> rule;
  Command command() const;
};

/// The linker's rule for make names temporary files, so a build system would link for ever.
struct LinkDepfile {
  static constexpr const char *Name = "dependencies";
  File<Dependencies> linkersRule;
  File<Image> image;
  std::string output;
  std::vector<FileId> temporaryInputs;
  File<Dependencies> rule;
  Command command() const;
};

using Kind = std::variant<Input, Preprocess, Compile, Offload, Backend, Assemble, PlainCompile,
                          AssembleText, Bundle, Depfile, PrintIr, Unbundle, DeviceLink, PostLink,
                          LlvmSpirv, DeviceBackend<Ptx>, Ptxas, CudaFatbinary,
                          DeviceBackend<Object>, DeviceBackend<Assembly>, ArchiveImages,
                          OffloadWrapper, Llc, HostLink, LinkDepfile>;

} // namespace dpcxx::node
