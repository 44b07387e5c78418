// How a linked device module remembers its source files, so that an image can be made from its own
// files alone: its bytes must not change when an unrelated file does.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace dpcxx {

/// From the front end: a `specialization_id` or `device_global`, and one that needs the unit's id.
inline constexpr llvm::StringLiteral VariableAttribute = "dpcxx-variable";
inline constexpr llvm::StringLiteral FileLocalAttribute = "dpcxx-file-local";
/// On such a variable, if the host object that would register it is not in the link.
inline constexpr llvm::StringLiteral DeviceOnlyAttribute = "dpcxx-device-only";
/// The front end puts it on declarations. The link moves it to their calls, where it survives.
inline constexpr llvm::StringLiteral CallPathAttribute = "dpcxx-call-path";
/// On every function that is defined: its unit's id.
inline constexpr llvm::StringLiteral UnitAttribute = "dpcxx-unit";
/// With the unit's id, this ends the name of each local symbol, so that the link renames none.
inline constexpr llvm::StringLiteral LocalSuffix = "$unit$";
/// Of the functions that profilers look for by name.
inline constexpr llvm::StringLiteral AnnotationPrefix = "__itt_offload_";

struct LinkedUnit {
  /// False for an archive member that only supplies functions.
  bool hasKernelsLinked = true;
  /// The unit's module flags and other named metadata.
  std::vector<std::pair<llvm::StringRef, std::vector<llvm::MDNode *>>> namedMetadata;
  /// Data that nothing refers to but that must be emitted, such as coverage maps.
  std::vector<llvm::GlobalVariable *> retained;
};

/// By id, in the order of linking.
using LinkedUnits = llvm::MapVector<llvm::StringRef, LinkedUnit>;

/// Moves what concerns the whole of a unit's module into a record that the link leaves intact.
void recordUnit(llvm::Module &, llvm::StringRef id, bool hasKernelsLinked);

LinkedUnits readLinkedUnits(const llvm::Module &);

inline llvm::StringRef unitOf(const llvm::Function &function) {
  return function.getFnAttribute(UnitAttribute).getValueAsString();
}

/// The name that a symbol had in its own file.
inline llvm::StringRef originalNameOf(const llvm::GlobalValue &value) {
  return value.getName().split(LocalSuffix).first;
}

} // namespace dpcxx
