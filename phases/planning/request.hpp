// What a command line asks for. Nothing in it comes from the machine.
#pragma once

#include "phases/graph/node.hpp"
#include "phases/steps/code_generation.hpp"
#include "phases/steps/link_steps.hpp"
#include "phases/steps/source_steps.hpp"

#include <any>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dpcxx {

class Target;

/// What one device pass compiles for.
struct BoundTarget {
  const Target *target = nullptr;
  /// Empty for targets without architectures, and until the default is chosen.
  std::string architecture;

  bool operator==(const BoundTarget &) const = default;
  TargetName name() const;
};

/// Where the build stops, earliest first.
enum class Mode { Dependencies, Preprocess, SyntaxOnly, Assembly, Object, DeviceLink, Link };
enum class Sides { Both, HostOnly, DeviceOnly };
/// `Module` is a target's own format, for the targets that have one.
enum class DeviceFormat { LlvmIr, Module, Assembly };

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
  /// Whose format a device module is in.
  const Target *target = nullptr;

  bool isCompiled() const { return kind != Kind::DeviceModule && kind != Kind::Linkable; }
};

/// What turns a target's device code into images. A fat object remembers it for the link.
struct CodeOptions {
  /// The words of -Xsycl-target-backend, and those for an outside tool that comes before it.
  Arguments backend, tool;
  step::Relaxations relaxations;
};

struct TargetOptions {
  Arguments frontend;
  CodeOptions code;
  /// The options that only this target has.
  std::any own;

  template <typename Own> Own &ownAs() {
    return own.has_value() ? std::any_cast<Own &>(own) : own.emplace<Own>();
  }
  template <typename Own> Own ownAs() const {
    return own.has_value() ? std::any_cast<Own>(own) : Own();
  }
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
  /// All that this dpcxx has, and those to build.
  llvm::ArrayRef<const Target *> knownTargets;
  std::vector<BoundTarget> targets;
  bool targetsNamed = false;
  std::map<const Target *, TargetOptions> targetOptions;
  DeviceFormat deviceFormat = DeviceFormat::LlvmIr;
  step::SplitMode codeSplit = step::SplitMode::Auto;
  /// The options of -mllvm that print IR. Unlike the others, they also reach the code generators.
  Arguments llvmPrintOptions;
  bool relocatableDeviceCode = true;
  bool unnamedKernels = true;
  bool idsFitInInt = true;
  bool instrumentDeviceCode = false;
  bool compressImages = false;
  bool hugeDeviceCode = false;
  bool linkRuntime = true;
  /// By -qmkl.
  bool usesOneMath = false;

  /// The folders for -save-temps and -save-offload-code; an empty one is the current folder.
  std::optional<std::string> temporariesFolder, deviceCodeFolder;
  TraceOptions trace;
  bool timeReport = false;
  bool verbose = false;
  bool suppressesWarnings = false;
  /// Of -Wsycl-kernel-macros, the one warning about a source that is not Clang's.
  step::WarningLevel kernelMacros = step::WarningLevel::Warning;
  /// 0 leaves it to the machine.
  unsigned jobs = 0, imageJobs = 0;

  const TargetOptions &optionsFor(const Target *target) const {
    static const TargetOptions none;
    const auto found = targetOptions.find(target);
    return found == targetOptions.end() ? none : found->second;
  }
};

} // namespace dpcxx
