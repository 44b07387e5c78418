// What the back ends of all targets share. Each takes one image from post-link.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/OptimizationLevel.h>
#include <llvm/Target/TargetMachine.h>

namespace dpcxx {

std::string toBitcode(const llvm::Module &);

std::vector<llvm::Function *> kernelsOf(llvm::Module &);

bool isCallTo(const llvm::Value &, llvm::StringRef callee);

/// In the module's order, which unlike the order of uses is the same in every build.
std::vector<llvm::CallInst *> callsTo(llvm::Module &, llvm::StringRef callee);

/// Adds all functions that call one of the set, directly or through others.
void addCallers(llvm::SetVector<llvm::Function *> &);

/// Takes null too.
void eraseIfUnused(llvm::GlobalValue *);

/// Replaces each alias by what it names.
void resolveAliases(llvm::Module &);

/// In a function with debug information, the verifier wants a location for each call that may be
/// inlined. This gives the builder one on line 0, unless it has one.
void ensureDebugLocation(llvm::IRBuilderBase &);

/// On each function that a device pass defines: the number of its -O.
inline constexpr llvm::StringLiteral OptimizationLevelAttribute = "dpcxx-opt-level";

/// The highest level that any of the image's files was compiled at.
llvm::OptimizationLevel optimizationLevelOf(const llvm::Module &);

/// Links the definitions that the module needs from a bitcode library, with internal linkage.
llvm::Error linkLibrary(llvm::Module &, llvm::StringRef path);

/// Inlines, at every optimisation level, until only kernels call the functions that `isWanted`
/// accepts, and removes the functions that this leaves unused.
llvm::Error inlineIntoKernels(llvm::Module &,
                              llvm::function_ref<bool(const llvm::Function &)> isWanted);

/// Inlines the callers of a built-in, and returns its calls. If `isResolved` rejects one, local
/// variables are promoted first, so that constants reach the calls in unoptimised code too.
llvm::Expected<std::vector<llvm::CallInst *>>
exposeBuiltinCalls(llvm::Module &, llvm::StringRef builtin,
                   llvm::function_ref<bool(const llvm::CallInst &)> isResolved);

/// Inlines the callers of `__dpcxx_local_allocate`, and replaces each call by `allocate`'s result.
llvm::Error lowerLocalAllocations(
    llvm::Module &,
    llvm::function_ref<llvm::Value *(llvm::CallInst &, uint64_t size, llvm::Align)> allocate);

/// Replaces each math intrinsic (and `frem`) that `isNative` rejects by calls to the C function
/// of the same meaning, such as `sinf`. Vectors are taken apart and halves widened.
void lowerMathToLibraryCalls(llvm::Module &,
                             llvm::function_ref<bool(const llvm::Instruction &)> isNative);

/// Marks the pointers that a kernel loads from its closure and launch information as pointing into
/// `globalAddressSpace`: they came from the host, provided that the closure is `readonly`.
void markArgumentPointersGlobal(llvm::Function &kernel, unsigned globalAddressSpace);

/// The address space of the pointers that SYCL code passes around.
unsigned genericAddressSpace(const llvm::Module &);

/// Declares a function of the device library, or finds it, and calls it by its own convention.
llvm::CallInst *callLibrary(llvm::IRBuilderBase &, llvm::StringRef name, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments);

/// Sets the threshold of the inliner in `runPasses`, if one is given.
void applyInlineThreshold(std::optional<unsigned>);

/// Runs passes given in the syntax of `opt -passes=`, on `optnone` functions too. `machine` may
/// be null.
llvm::Error runPasses(llvm::Module &, llvm::TargetMachine *machine, llvm::StringRef pipeline,
                      bool vectorize = false);

llvm::Expected<std::string> emitCode(llvm::Module &, llvm::TargetMachine &, llvm::CodeGenFileType);

} // namespace dpcxx
