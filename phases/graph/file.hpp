// The files that flow along the graph's edges.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace dpcxx {

using FileId = unsigned;
using NodeId = unsigned;

enum class FileType {
  None,
  Source,
  Preprocessed,
  Includes,
  Dependencies,
  Pch,
  Ir,
  IrText,
  KernelTable,
  Package,
  Assembly,
  Object,
  Archive,
  Units,
  Properties,
  SpirV,
  Ptx,
  Cubin,
  Fatbinary,
  Image,
};

/// The name that the phase dump prints.
llvm::StringRef nameOf(FileType);
llvm::StringRef extensionOf(FileType);

/// A reference whose type the compiler checks, so that a wrong edge cannot be built.
template <FileType Type> struct File {
  FileId id = 0;
  operator FileId() const { return id; }
};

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
  FileType type = FileType::None;
  Place place = Place::Intermediate;
  /// A pack with an element for each image.
  bool isList = false;
  /// A file name that no other file of the plan has.
  std::string name;
  std::string path;
  /// Where -save-temps keeps a copy.
  std::string keptPath;
  std::optional<NodeId> producer;
};

} // namespace dpcxx
