// Everything that a plan needs to know of the machine. Probing fills it in; tests invent it.
#pragma once

#include "phases/planning/request.hpp"

namespace dpcxx {

struct DependencyFile {
  std::string path;
  /// Already quoted for make.
  Arguments ruleTargets;
  bool systemHeaders = false, phonyRules = false;
};

struct DeviceArguments {
  /// Still with the host's triple, and without host-only flags.
  Arguments all;
  /// Without those that only a code generator looks at. Passes that agree here may share a parse.
  Arguments parsed;
};

/// What Clang's driver makes of one source file and the user's flags.
struct SourceFacts {
  /// Arguments of `clang -cc1`, without an output. For a SYCL source they also have no action.
  Arguments host;
  /// The same for each device pass.
  std::map<const Target *, DeviceArguments> device;
  /// Where the mode's result goes; empty if it has none.
  std::string output;
  std::optional<DependencyFile> dependencies;
  /// Where the assembler looks for what `.include` and `.incbin` name.
  Arguments assemblerIncludeFolders;
  /// The path as objects may record it, after -ffile-prefix-map.
  std::string recordedName;
  std::string userPch;
  bool linkTimeOptimization = false;
};

/// An object or archive of the link that holds device code.
struct FatInput {
  struct Unit {
    BoundTarget target;
    Arguments linkArguments;
    /// Empty outside archives.
    std::string member;
  };
  std::string path;
  bool isArchive = false;
  std::vector<Unit> units;
};

/// Stand-ins that the planner replaces in the linker's command.
namespace placeholder {
inline std::string object(size_t input) { return "<object-" + std::to_string(input) + ">.o"; }
inline constexpr const char *DeviceImages = "<device-images>.o";
} // namespace placeholder

struct Installation {
  /// The dpcxx program, which runs steps.
  std::string driver;
  std::string hostTriple;
  /// Holds device-<target>.bc.
  std::string deviceLibraryFolder;
  /// Empty if precompiled headers are not to be reused.
  std::string headerCacheFolder;
  /// Likewise for host code.
  std::string objectCacheFolder;
  /// What each target's probe has found.
  std::map<const Target *, std::any> targetFacts;

  /// By index of input.
  std::map<size_t, SourceFacts> sources;
  /// The linker and its arguments, with placeholders.
  Arguments linkCommand;
  std::vector<FatInput> fatInputs;

  template <typename Facts> const Facts &factsOf(const Target *target) const {
    return std::any_cast<const Facts &>(targetFacts.at(target));
  }
};

} // namespace dpcxx
