// A sub-group of 32 lanes takes four AVX2 registers for each value, so only four values fit. In a
// large kernel the code generator writes each instruction four times, and then spends as long again
// on spilling nearly all of them. Strip mining writes each once, in a loop over *chunks*: as many
// lanes as one register holds.
//
//   strips   finds the runs of instructions that can share such a loop
//   slots    gives memory to the vectors that leave their strip or block
//
// This is a transformation of plain IR, which knows nothing of work-items. A strip computes the
// same in any order of its chunks, so lock step holds as before.
#pragma once

#include "toolchains/targets/cpu/processors.hpp"

namespace dpcxx::cpu {

/// Does nothing unless the kernel is large, and its gangs are much wider than the registers.
void stripMine(llvm::Function &kernel, const VectorUnit &);
bool isStripMined(const llvm::Function &);

} // namespace dpcxx::cpu
