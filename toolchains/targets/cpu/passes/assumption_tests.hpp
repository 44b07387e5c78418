// The tests of what a gang's code assumes, for the loop that starts the gangs. An assumption says
// that an index is below a bound. Most indices grow steadily along a row, so one test with some
// room to spare settles it for all gangs of the row.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace dpcxx::cpu {

class AssumptionTests {
public:
  /// Takes the assumptions out of the kernel, whose entry block must be the one that runs once.
  explicit AssumptionTests(llvm::Function &kernel);

  bool isEmpty() const { return conditions.empty(); }
  /// Whether they hold for the gang that the identity calls will stand for.
  llvm::Value *testGang(llvm::IRBuilderBase &) const;
  /// A condition under which they hold for each gang of the row that starts at `firstIndex`, or
  /// null.
  llvm::Value *testRow(llvm::IRBuilderBase &, llvm::Value *firstIndex) const;

private:
  llvm::SmallVector<llvm::Value *> conditions;
};

} // namespace dpcxx::cpu
