// What a command line asks for. Nothing in it comes from the machine.
#pragma once

#include "phases/graph/target.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dpcxx {

using Arguments = std::vector<std::string>;

/// Where the build stops, earliest first.
enum class Mode { Dependencies, Preprocess, SyntaxOnly, Assembly, Object, DeviceLink, Link };
enum class Sides { Both, HostOnly, DeviceOnly };
enum class DeviceFormat { LlvmIr, SpirV, Assembly };

struct Input {
  enum class Kind {
    SyclSource,
    SyclHeader,
    PlainSource,
    PlainHeader,
    Assembly,
    DeviceModule,
    Linkable
  };
  Kind kind = Kind::Linkable;
  std::string path;
  /// As for Clang's -x; empty for what only a link reads.
  std::string language;

  bool isCompiled() const { return kind != Kind::DeviceModule && kind != Kind::Linkable; }
};

/// What turns a target's device code into images. A fat object remembers it for the link.
struct CodeOptions {
  /// For the OpenCL compiler, for ptxas, or the CPU's name.
  Arguments backend;
  Arguments translator;
  /// Flags of the target's step, such as "--fast-math". They hold only if every file has them.
  Arguments relaxations;
};

struct TargetOptions {
  Arguments frontend;
  CodeOptions code;
};

/// An argument for Clang's driver, or the place of an input among them.
struct ClangArgument {
  Arguments words;
  std::optional<size_t> input;
  /// Given by -Xarch_host or -Xarch_device.
  Sides sides = Sides::Both;
};

struct TraceOptions {
  bool enabled = false, perPass = false;
  /// A file or a folder; empty for beside the output.
  std::string path;
  std::string dumpPrefix;
  unsigned granularityMicroseconds = 500;
};

struct Request {
  Mode mode = Mode::Link;
  std::vector<Input> inputs;
  /// Empty for the mode's default.
  std::string output;
  /// Files that options name, such as response files and traces. None may be written over an input.
  Arguments otherInputs, otherOutputs;
  /// In the order of the command line, which matters to the linker.
  std::vector<ClangArgument> clangArguments;
  /// Files that an editor holds, and where their text is.
  std::map<std::string, std::string> unsavedFiles;
  bool emitLlvm = false;
  /// A partial link (-r) passes device code on unlinked.
  bool partialLink = false;

  bool sycl = false;
  Sides sides = Sides::Both;
  std::vector<Target> targets;
  bool targetsNamed = false;
  std::map<TargetKind, TargetOptions> targetOptions;
  DeviceFormat deviceFormat = DeviceFormat::LlvmIr;
  std::string codeSplit = "auto";
  std::string cudaPath;
  bool relocatableDeviceCode = true;
  bool unnamedKernels = true;
  bool idsFitInInt = true;
  bool instrumentDeviceCode = false;
  bool useSpirvTranslator = false;
  bool compressImages = false;
  bool hugeDeviceCode = false;
  bool linkRuntime = true;

  /// The folders for -save-temps and -save-offload-code; an empty one is the current folder.
  std::optional<std::string> temporariesFolder, deviceCodeFolder;
  TraceOptions trace;
  bool timeReport = false;
  bool verbose = false;
  /// 0 leaves it to the machine.
  unsigned jobs = 0, imageJobs = 0;

  const TargetOptions &optionsFor(TargetKind kind) const {
    static const TargetOptions none;
    const auto found = targetOptions.find(kind);
    return found == targetOptions.end() ? none : found->second;
  }
};

} // namespace dpcxx
