// Calls that are not inlined. The callee gets a *vector version*, a copy that runs for a whole gang
// and is vectorised as a kernel is. It is made for the shapes of the arguments, so a uniform
// pointer and an affine index still give vector loads.
//
// A version has the callee's parameters, which hold the bases of the affine arguments. Then come
// the mask as bits, the condition of each likely affine argument, and pointers to the caller's
// scratch memory. Through that go the vectors of the arguments and of the result, one for each
// leaf, so the two sides need not agree on any vector register. What it returns itself is unused.
#pragma once

#include "toolchains/targets/cpu/vectorizer/gang.hpp"

namespace dpcxx::cpu {

/// Why the call can have no vector version, or nothing.
llvm::StringRef findObstacleToCall(const llvm::CallInst &);

/// The body of the copy is still that of one work-item.
llvm::Function *copyForGang(llvm::Function &callee, llvm::ArrayRef<Shape> arguments);
/// Uniform unless it is of such a copy.
Shape shapeOfParameter(const llvm::Argument &);

/// The version's parameters must cover the shapes of the arguments. Null stands for none.
void setVectorVersion(llvm::CallInst &, llvm::Function *version);
llvm::Function *vectorVersionOf(const llvm::Instruction &);

Leaves callVectorVersion(Gang &, llvm::CallInst &);

/// The callee's side: sets the mask and defines the parameters.
void receiveArguments(Gang &, llvm::Function &version);
/// For the lanes that run.
void passResult(Gang &, llvm::ReturnInst &);

} // namespace dpcxx::cpu
