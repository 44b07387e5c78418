// The files that flow along the graph's edges.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace dpcxx {

using FileId = unsigned;
using NodeId = unsigned;

/// Known by its address. A target defines the types of its own code.
struct FileType {
  /// The name that the phase dump prints.
  llvm::StringLiteral name;
  llvm::StringLiteral extension;
  /// -save-offload-code keeps such files.
  bool isDeviceCode = false;
};

namespace type {
/// Of an edge that takes several types.
inline constexpr FileType Any{"none", ""};
inline constexpr FileType None{"none", ""};
inline constexpr FileType Source{"c++", ".cpp"};
inline constexpr FileType Preprocessed{"c++-cpp-output", ".ii"};
inline constexpr FileType Includes{"dependencies", ".includes"};
inline constexpr FileType Dependencies{"dependencies", ".d"};
inline constexpr FileType Pch{"precompiled-header", ".pch"};
inline constexpr FileType Ir{"ir", ".bc"};
inline constexpr FileType IrText{"ir", ".ll"};
inline constexpr FileType KernelTable{"kernel-table", ".kernels"};
inline constexpr FileType Offer{"ir", ".offer"};
inline constexpr FileType Package{"ir", ".offload"};
inline constexpr FileType Assembly{"assembler", ".s"};
inline constexpr FileType Object{"object", ".o"};
inline constexpr FileType Archive{"archive", ".a"};
inline constexpr FileType Units{"ir", ".units"};
inline constexpr FileType Properties{"properties", ".properties"};
inline constexpr FileType Image{"image", ".out"};
} // namespace type

/// A reference whose type the compiler checks. Only a plan makes one, so a wrong edge cannot be
/// built, and none can be left out.
template <const FileType &Type> class File {
public:
  /// Any file may forget its type.
  template <const FileType &Other>
    requires std::is_same_v<File, File<type::Any>>
  File(File<Other> other) : id(other) {}

  operator FileId() const { return id; }

private:
  friend class Plan;
  explicit File(FileId id) : id(id) {}

  FileId id;
};

using AnyFile = File<type::Any>;

struct FileInfo {
  enum class Place {
    /// The user's own, at `path`.
    Existing,
    /// Gets a path only when the plan runs.
    Intermediate,
    /// Never made: one Clang run does both its producer's and its consumer's work.
    Fused,
    /// Moves to `path`, or to standard output for "-", once the whole build has succeeded.
    Output,
  };
  const FileType *type = &type::None;
  Place place = Place::Intermediate;
  /// A pack with an element for each image.
  bool isList = false;
  /// A file name that no other file of the plan has.
  std::string name;
  std::string path;
  /// Of a source, as for Clang's -x.
  std::string language;
  /// Where -save-temps keeps a copy.
  std::string keptPath;
  std::optional<NodeId> producer;
};

} // namespace dpcxx
