#pragma once

#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/post_link/references.hpp"
#include "toolchains/device/post_link/stable_names.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <memory>

namespace dpcxx {

/// Copies kernels and all that they reach into modules of their own. The work for a part is
/// proportional to its size, and nothing in it shows what else the program holds.
class PartExtractor {
public:
  /// Removes the names of the module's types, which the link numbered. `library` is the bitcode of
  /// the target's device library.
  PartExtractor(llvm::Module &linked, const LinkedUnits &units, llvm::StringRef library);

  /// The kernels come first in the result, in the same order.
  std::unique_ptr<llvm::Module> extract(llvm::ArrayRef<llvm::Function *> kernels);

private:
  struct Contents {
    llvm::SetVector<llvm::GlobalValue *> values;
    llvm::SetVector<const LinkedUnit *> units;
  };
  Contents contentsFor(llvm::ArrayRef<llvm::Function *> kernels);

  llvm::Module &linked;
  const LinkedUnits &units;
  StableNames names;
  llvm::DenseMap<llvm::GlobalValue *, std::vector<Reference>> references;
};

} // namespace dpcxx
