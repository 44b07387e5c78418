// LLVM's optimiser makes IR that SPIR-V lacks, that an engine mistranslates or that a driver
// cannot link. These passes leave a small subset: scalars of 1, 8, 16, 32 and 64 bits, no
// intrinsics, and memory that is an array of integers. Drivers optimise it again.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::spirv {

/// Runs all that follows, in the right order.
llvm::Error legalize(llvm::Module &, bool fastMath);

/// Expands the intrinsics on memory, and atomic loads and stores.
void lowerMemoryOperations(llvm::Function &);
/// Expands the other intrinsics, and the divisions and conversions of integers beyond 64 bits.
llvm::Error lowerIntrinsics(llvm::Function &, bool fastMath);

/// Takes apart the casts that change a vector's length, which the scalarizer leaves.
void splitVectorCasts(llvm::Function &);
/// Replaces values of struct and array type by their scalars.
void splitAggregates(llvm::Function &);

/// Leaves `i1` to logic, and replaces integers of other odd widths by 64-bit words.
llvm::Error legalizeIntegers(llvm::Function &);
/// Merges casts of casts, to which LLVM's back end would give operands of the wrong width.
void mergeIntegerCasts(llvm::Function &);

/// Gives every variable the type of an array of integers.
void flattenGlobals(llvm::Module &);
/// The same for a function's variables and parameters, and gives each address one index.
void flattenAddresses(llvm::Function &);
/// Loads, stores and compares pointers as integers: SPIR-V's pointers have pointee types, which
/// the engines would have to guess.
void hidePointerTypes(llvm::Function &);

} // namespace dpcxx::spirv
