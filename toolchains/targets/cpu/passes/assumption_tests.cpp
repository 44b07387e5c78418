#include "toolchains/targets/cpu/passes/assumption_tests.hpp"

#include "runtime/abi/cpu_kernel.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace dpcxx::cpu {
namespace {

bool isFixed(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return !instruction || instruction->getParent()->isEntryBlock();
}

/// Repeats what the gang's code computes from the ids and the entry block.
class Copier {
public:
  /// With a `firstIndex`, it does so for the first work-item of that row.
  Copier(IRBuilderBase &builder, Value *firstIndex) : builder(builder), firstIndex(firstIndex) {}

  Value *copyOf(Value *value) {
    if (isFixed(value))
      return value;
    if (firstIndex && primitiveCalledBy(*value) == Primitive::X)
      return builder.getInt64(0);
    if (firstIndex && primitiveCalledBy(*value) == Primitive::Index)
      return firstIndex;
    if (Value *known = copies.lookup(value))
      return known;
    Instruction *copy = cast<Instruction>(value)->clone();
    assert(!isa<PHINode>(copy) && !copy->mayWriteToMemory());
    copy->dropPoisonGeneratingFlags();
    for (Use &operand : copy->operands())
      operand.set(copyOf(operand));
    return copies[value] = builder.Insert(copy);
  }

private:
  IRBuilderBase &builder;
  Value *const firstIndex;
  DenseMap<Value *, Value *> copies;
};

/// How much the value grows from one work-item of a row to the next, if that is a constant. The
/// arithmetic wraps around.
std::optional<APInt> slopeOf(const Value *value) {
  const APInt zero(value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 64,
                   0);
  const Primitive id = primitiveCalledBy(*value);
  if (isFixed(value) || id == Primitive::Y || id == Primitive::Z)
    return zero;
  if (id == Primitive::X || id == Primitive::Index)
    return zero + 1;
  if (isa<CallInst>(value))
    return std::nullopt;
  SmallVector<APInt, 2> slopes;
  for (const Value *operand : cast<Instruction>(value)->operands()) {
    const std::optional<APInt> slope = slopeOf(operand);
    if (!slope)
      return std::nullopt;
    slopes.push_back(*slope);
  }
  if (all_of(slopes, [](const APInt &slope) { return slope.isZero(); }))
    return zero;
  if (isa<TruncInst>(value))
    return slopes[0].trunc(zero.getBitWidth());
  if (match(value, m_Add(m_Value(), m_Value())))
    return slopes[0] + slopes[1];
  if (match(value, m_Sub(m_Value(), m_Value())))
    return slopes[0] - slopes[1];
  const APInt *constant = nullptr;
  if (match(value, m_Mul(m_Value(), m_APInt(constant))))
    return slopes[0] * *constant;
  if (match(value, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(zero.getBitWidth()))
    return slopes[0].shl(*constant);
  return std::nullopt;
}

/// The bound on the row's first index under which the comparison holds throughout the row.
std::optional<APInt> boundForRow(const ICmpInst &test) {
  const APInt *bound = nullptr;
  const std::optional<APInt> slope = slopeOf(test.getOperand(0));
  if (!slope || !match(test.getOperand(1), m_APInt(bound)) || !ICmpInst::isLE(test.getPredicate()))
    return std::nullopt;
  bool isSteep = false, wraps = false;
  const APInt growth =
      slope->umul_ov(APInt(64, abi::CpuMaxTileSize).zextOrTrunc(slope->getBitWidth()), isSteep);
  const APInt lower =
      test.isSigned() ? bound->ssub_ov(growth, wraps) : bound->usub_ov(growth, wraps);
  if (isSteep || wraps || growth.isNegative() || slope->getBitWidth() < 32)
    return std::nullopt;
  return lower;
}

/// They may rest on arithmetic that the kernel skips, and that gives poison.
Value *allOf(IRBuilderBase &builder, ArrayRef<Value *> tests) {
  return builder.CreateFreeze(builder.CreateAnd(tests));
}

} // namespace

AssumptionTests::AssumptionTests(Function &kernel) {
  for (Instruction &call : make_early_inc_range(instructions(kernel)))
    if (primitiveCalledBy(call) == Primitive::Assume) {
      conditions.push_back(call.getOperand(0));
      call.eraseFromParent();
    }
}

Value *AssumptionTests::testGang(IRBuilderBase &builder) const {
  Copier copier(builder, nullptr);
  SmallVector<Value *> tests;
  for (Value *condition : conditions)
    tests.push_back(copier.copyOf(condition));
  return allOf(builder, tests);
}

Value *AssumptionTests::testRow(IRBuilderBase &builder, Value *firstIndex) const {
  SmallVector<APInt> bounds;
  for (Value *condition : conditions) {
    const auto *test = dyn_cast<ICmpInst>(condition);
    const std::optional<APInt> bound = test ? boundForRow(*test) : std::nullopt;
    if (!bound)
      return nullptr;
    bounds.push_back(*bound);
  }
  if (isEmpty())
    return nullptr;
  Copier copier(builder, firstIndex);
  SmallVector<Value *> tests;
  for (const auto [condition, bound] : zip_equal(conditions, bounds)) {
    const auto &test = *cast<ICmpInst>(condition);
    tests.push_back(builder.CreateICmp(test.getPredicate(), copier.copyOf(test.getOperand(0)),
                                       builder.getInt(bound)));
  }
  return allOf(builder, tests);
}

} // namespace dpcxx::cpu
