// A step's options are a struct with one list of its fields:
//
//   template <template <const FileType &> class File> struct Strip {
//     static constexpr llvm::StringLiteral Name = "strip";
//     File<type::Object> object, stripped;
//     bool keepsLines = false;
//     void fields(auto &field) {
//       field.reads("", object);
//       field("keep-lines", keepsLines);
//       field.writes("output", stripped);
//     }
//   };
//
// The planner fills in a `Strip<File>`, and `commandOf` derives the arguments, the edges and the
// cache key from the list. The step gets a `Strip<Path>`, which `parseOptions` reads by the same
// list. So the two cannot disagree.
//
//   field(KEY, value)        --KEY=value; --KEY for a bool; repeated for a vector
//   field.reads(KEY, file)   an edge, which is required unless it is optional or a vector
//   field.writes(KEY, file)  the first of these is the node's result
//   field.each(groups)       a vector of structs, in which the first field starts each element
//   field.trailing(words)    what follows `--`; it comes last
//
// An empty KEY stands for a plain argument. An empty string, 0 and false are left out, so they must
// be the defaults. An enumeration needs a function `namesOf`, which gives its values' words.
#pragma once

#include "phases/graph/file.hpp"
#include "support/arguments.hpp"

namespace dpcxx {

/// What a `File` is once its step runs. It often names a file in memory (/proc/PID/fd/N): write it
/// in place, and never let it reach an output's contents.
template <const FileType &> struct Path : std::string {};

/// A program or library outside the plan. A cached result is used only while that is unchanged.
struct InstalledFile : std::string {};

template <typename T> constexpr bool IsOptional = false;
template <typename T> constexpr bool IsOptional<std::optional<T>> = true;
template <typename T> constexpr bool IsVector = false;
template <typename T> constexpr bool IsVector<std::vector<T>> = true;

} // namespace dpcxx
