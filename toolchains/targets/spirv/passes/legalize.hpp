// LLVM's optimiser makes IR that SPIR-V lacks, that an engine mistranslates or that a driver
// cannot link. These passes leave a small subset: scalars of 1, 8, 16, 32 and 64 bits, no
// intrinsics, and memory that is an array of integers. Drivers optimise it again.
//
// A pass may use what a later one removes, and nothing that an earlier one has removed. So vectors
// become wide integers and intrinsics, intrinsics become arithmetic at any width, and integers are
// narrowed last. Only the aggregates that intrinsics return need a second run.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace dpcxx::spirv {

/// Marks for inlining the functions that take or return anything but legal scalars.
void inlineIllegalSignatures(llvm::Module &);
/// Replaces values of struct and array type by their scalars.
void splitAggregates(llvm::Function &);
/// Takes apart what the scalarizer leaves: reductions, casts that change a vector's length, and
/// loads and stores that are volatile or whose elements are not whole bytes.
void splitVectorOperations(llvm::Function &);

/// Aligns by arithmetic the variables that need more alignment than engines and drivers give.
void alignLargeVariables(llvm::Module &);
/// Gives every variable the type of an array of integers.
void flattenGlobals(llvm::Module &);
/// Expands the intrinsics on memory, and atomic loads and stores.
void lowerMemoryOperations(llvm::Function &);

/// Expands the other intrinsics, and the divisions and conversions of integers beyond 64 bits.
/// Calls `removeFreezes`.
llvm::Error lowerIntrinsics(llvm::Function &, bool fastMath);
/// SPIR-V has no `freeze`, so this sees to it that no poison reaches one. May add intrinsics.
void removeFreezes(llvm::Function &);

/// Removes unreachable blocks, and puts each block after those that dominate it.
void sortBlocks(llvm::Function &);
/// Turns constant expressions into instructions, and undefined values into zeros.
void simplifyConstants(llvm::Function &);
/// Gives a function's variables and parameters the types of arrays, and each address one index.
void flattenAddresses(llvm::Function &);

/// Leaves `i1` to logic, and replaces integers of other odd widths by 64-bit words.
llvm::Error legalizeIntegers(llvm::Function &);
/// Loads, stores and compares pointers as integers: SPIR-V's pointers have pointee types, which
/// the engines would have to guess.
void hidePointerTypes(llvm::Function &);
/// Merges casts of casts, to which LLVM's back end would give operands of the wrong width.
void mergeIntegerCasts(llvm::Function &);
/// Scopes and semantics must be constants. The strongest serve for any.
void fixAtomicOperands(llvm::Function &);

} // namespace dpcxx::spirv
