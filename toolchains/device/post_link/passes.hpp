// The passes of post-link. pipeline.cpp lists them in order.
#pragma once

#include "phases/steps/link_steps.hpp"
#include "support/diagnostic.hpp"
#include "toolchains/device/link/linked_units.hpp"
#include "wrapper/image_properties.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <vector>

namespace dpcxx {

inline constexpr llvm::StringLiteral ReadSpecializationConstant =
    "__dpcxx_read_specialization_constant";
inline constexpr llvm::StringLiteral DeviceGlobalAddress = "__dpcxx_device_global_address";
inline constexpr llvm::StringLiteral AnnotationsEnabled = "__dpcxx_annotations_enabled";
inline constexpr llvm::StringLiteral EscapingAttribute = "dpcxx-escaping";

// On the linked module.

/// Turns the calls by which the standard library throws or aborts into traps.
void trapOnFailures(llvm::Module &);

/// Turns calls of `memcpy`, `memmove` and `memset`, as -fno-builtin leaves them, into intrinsics.
void useMemoryIntrinsics(llvm::Module &);

/// Puts in what the device library answers for the target's traits, and removes the branches that
/// this rules out. They then cost a kernel no local memory, aspects or flags, even unoptimised.
llvm::Error foldTargetTraits(llvm::Module &, llvm::StringRef libraryPath);

/// Takes `noalias` from the parameters of each function that may synchronise with other work-items.
void dropRestrictWhereShared(llvm::Module &);

/// Finds what only the whole program shows: undefined symbols, and recursion through other files.
std::vector<Diagnostic> checkKernels(llvm::Module &);

/// Adds the aspects and flags of all that a kernel calls to its record. Needs no recursion.
void propagateFeatures(llvm::Module &);

/// Gives `EscapingAttribute` to each constant whose address one kernel may pass to another.
void markEscapingConstants(llvm::Module &);

/// Adds `abi::HasOnlyLogicalRanges` to the records of the kernels that it describes.
void markLogicalRanges(llvm::Module &);

using step::SplitMode;
using PartKernels = std::vector<llvm::Function *>;
using ImageParts = std::vector<PartKernels>;

/// For a kernel of a part, the others of its image that are in no part and share its function.
using EqualKernels = llvm::DenseMap<const llvm::Function *, PartKernels>;

struct Grouping {
  std::vector<ImageParts> images;
  EqualKernels equals;
};

/// Decides which kernels share an image, and which of those are compiled together. `codeOf` gives
/// all that a back end would see of a kernel that is a part by itself.
Grouping groupKernels(llvm::Module &, const LinkedUnits &, SplitMode, step::Parts,
                      llvm::function_ref<std::string(llvm::Function &)> codeOf);

// On each part. The properties are those of its image, and gain what the part uses.

/// Uses constants that the driver fills in, if the target has them, and otherwise device memory.
llvm::Error lowerSpecializationConstants(llvm::Module &, ImageProperties &);

/// Makes kernels find each `device_global` in the table of their launch information.
llvm::Error lowerDeviceGlobals(llvm::Module &, ImageProperties &);

/// Gives the functions that ask for it the launch information of their kernel.
llvm::Error lowerLaunchQueries(llvm::Module &);

/// Turns each `parallel_for_work_group` into an nd-range kernel; see hierarchical/scopes.hpp. It
/// comes last, since a constant that has passed through local memory is one no more.
llvm::Error lowerHierarchicalKernels(llvm::Module &);

} // namespace dpcxx
