// A node is one phase of somebody's work, and the command that does it.
#pragma once

#include "phases/graph/command.hpp"

namespace dpcxx {

/// Known by its address. A target defines the phases of its own tools.
struct Phase {
  /// Its word in the phase dump.
  llvm::StringLiteral name;
};

namespace phase {
inline constexpr Phase Input{"input"};
inline constexpr Phase Preprocessor{"preprocessor"};
inline constexpr Phase Compiler{"compiler"};
inline constexpr Phase Offload{"offload"};
inline constexpr Phase Backend{"backend"};
inline constexpr Phase Assembler{"assembler"};
inline constexpr Phase Bundler{"bundler"};
inline constexpr Phase Dependencies{"dependencies"};
inline constexpr Phase Unbundler{"unbundler"};
inline constexpr Phase DeviceLinker{"linker"};
inline constexpr Phase PostLink{"sycl-post-link"};
inline constexpr Phase Archive{"archive"};
inline constexpr Phase OffloadWrapper{"offload-wrapper"};
inline constexpr Phase Llc{"llc"};
inline constexpr Phase HostLinker{"linker"};
} // namespace phase

/// `Plain` is for files and links that are not SYCL.
enum class Side { Plain, Host, Device };

/// A target and one of its architectures, as dumps and messages name them.
struct TargetName {
  std::string name, triple, architecture;

  /// Names a device pass in messages, traces and bundles.
  std::string passName() const { return architecture.empty() ? name : name + "-" + architecture; }
};

/// Whose work a node is.
struct Owner {
  Side side = Side::Plain;
  /// Set for device nodes, except those that serve all targets.
  std::optional<TargetName> target;
  /// Each source file is one group, and the link is the last. Diagnostics come group by group.
  unsigned group = 0;

  /// "host", or the target's pass name.
  std::string name() const { return target ? target->passName() : "host"; }
};

struct Node {
  const Phase *phase;
  Owner owner;
  Command command;
  /// Runs once for each element of its input lists.
  bool perImage = false;

  bool is(const Phase &other) const { return phase == &other; }
};

} // namespace dpcxx
