// The names by which device code is found in host objects. docs/linking.md describes them.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace dpcxx {

/// A fat object's units. Linkers keep it under `-r` and drop it otherwise.
inline constexpr llvm::StringLiteral PackageSection = ".llvm.offloading";
/// A record for each finished image. The registered tables point into it.
inline constexpr llvm::StringLiteral ImageSection = ".dpcxx.images";

/// With a unit's id: defined by its host object, so a link's output shows who took part.
inline constexpr llvm::StringLiteral PresentUnitPrefix = "__dpcxx_unit_";
/// With a unit's id: wanted by its host object, and defined by the object that holds its images.
inline constexpr llvm::StringLiteral FinishedUnitPrefix = "__dpcxx_device_link_of_";

} // namespace dpcxx
