#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace dpcxx::cpu {

/// Estimates by how much an integer or address grows from a work-item to its neighbour on axis 0.
/// It only guides choices between two correct forms of the code.
class Strides {
public:
  explicit Strides(const llvm::DominatorTree &dominators) : dominators(dominators) {}

  /// Empty if that is not one constant.
  std::optional<int64_t> of(const llvm::Value *);
  /// A load or store that takes a gather or scatter when it is vectorised.
  bool isScattered(const llvm::Instruction &);

private:
  std::optional<int64_t> compute(const llvm::Instruction &);
  std::optional<int64_t> ofAddress(const llvm::GetElementPtrInst &);
  std::optional<int64_t> ofArithmetic(const llvm::BinaryOperator &);
  std::optional<int64_t> ofPhi(const llvm::PHINode &);

  const llvm::DominatorTree &dominators;
  llvm::DenseMap<const llvm::Value *, std::optional<int64_t>> known;
};

} // namespace dpcxx::cpu
