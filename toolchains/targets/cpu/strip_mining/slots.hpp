// Register allocation, with slots of memory for registers. A phi shares the slot of its operands
// where their live ranges allow, so most need no copy. A linear scan then reuses the slots.
//
// Ranges are those of the code before strip mining. They hold afterwards too: all values of a slot
// have elements of one size, so each chunk of it sees the same accesses in the same order. Only a
// shuffle reads another chunk, and its operand lives to the end of the strip.
#pragma once

#include "toolchains/targets/cpu/strip_mining/strips.hpp"

namespace dpcxx::cpu {

inline constexpr llvm::Align SlotAlignment = llvm::Align::Constant<32>();

struct Slot {
  llvm::AllocaInst *area = nullptr;
  uint64_t offset = 0;

  bool operator==(const Slot &) const = default;
};
using Slots = llvm::DenseMap<const llvm::Value *, Slot>;

/// Adds two variables: one for the slots that are live at a sync point, and one for the others.
Slots assignSlots(llvm::Function &, const Strips &);

/// What a slot holds for a vector of this type. Masks have the form that comparisons give.
llvm::Type *storedAs(llvm::Type *);

bool isPhiInSlot(const llvm::Value &, const Strips &);
/// Whether the source reaches the user without a slot. A phi's operand is used in the block that it
/// comes from, which `place` names.
bool isPassedDirectly(const llvm::Instruction &source, const llvm::Instruction &place,
                      const Strips &);

} // namespace dpcxx::cpu
