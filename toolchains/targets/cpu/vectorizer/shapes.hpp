// How a value differs between the lanes of a gang, which is the work-items that one vector holds.
//
// An affine value is `base + lane * stride` in each lane that runs its instruction, in the wrapping
// arithmetic of its type. The stride is a constant, and the base is a scalar that is computed at
// run time. Lane 0 may be idle, so a base is computed without any promise of no overflow.
//
// Much index arithmetic is affine nearly always, but not provably: `(size_t)i` unless `i` overflows
// within the gang, `i % n` unless a row ends there. Such a value is only *likely* affine. Beside
// its base it has a scalar condition under which it certainly is, and whoever makes use of the base
// tests that condition and has a general path too. So a guess decides on speed alone.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

namespace dpcxx::cpu {

struct Shape {
  /// `Unknown` is for the values that the analysis has not reached.
  enum Kind : uint8_t { Unknown, Exact, Likely, Varying } kind = Unknown;
  int64_t stride = 0;

  bool isUniform() const { return kind == Exact && stride == 0; }
  bool isAffine() const { return kind == Exact || kind == Likely; }
  bool operator==(const Shape &) const = default;
};

inline constexpr Shape Uniform = {Shape::Exact}, Varying = {Shape::Varying};

/// The most precise shape that covers both.
Shape join(Shape, Shape);

/// Whether values of the type can be affine without being uniform.
bool canBeAffine(const llvm::Type *);

/// Why the result of an instruction is affine, given that its operands are.
struct AffineRule {
  /// All but `None` and `Choice` also need the subject not to wrap around within the gang.
  enum Test : uint8_t {
    None,
    NoWrap,
    /// The result is the same for the first lane and the last.
    SameEnds,
    /// The result is the subject itself for the first lane and the last.
    UnchangedEnds,
    /// All lanes have one quotient.
    OneQuotient,
    /// The lanes differ only within the low ones, or the low zeros, of the other operand.
    WithinLowOnes,
    WithinLowZeros,
    /// All lanes take the same side of a `select`: the subject, or any if that is 0.
    Choice
  };

  Shape shape = Varying;
  Test test = None;
  /// The operand that is tested.
  unsigned subject = 0;
  bool isSigned = false;
};

/// What is known about the operands.
struct ShapeContext {
  unsigned width;
  llvm::function_ref<Shape(const llvm::Value *)> shapeOf;
  /// The stride is a power of two, and the base a multiple of that times the width.
  llvm::function_ref<bool(const llvm::Value *)> isAligned;
};

/// For an instruction without effects, which is no phi and has an operand that is not uniform.
AffineRule affineRuleFor(const llvm::Instruction &, const ShapeContext &);

} // namespace dpcxx::cpu
