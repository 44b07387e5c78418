// Integers of widths that SPIR-V lacks: the optimiser's i2 and i65, `__int128` and `_BitInt`.
//
// Such a value becomes 64-bit words, with zeros above its width. Each result is masked to keep it
// so, and a signed operation first spreads the sign through the top word. Blocks are visited in
// reverse post-order, so every operand has its words when it is needed, except those of phis, which
// are filled in last. Divisions and conversions beyond one word are gone already: see
// intrinsics.cpp.
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

/// A value as 64-bit words, least significant first, with zeros above its width.
using Words = SmallVector<Value *, 2>;

bool isOdd(const Type *type) {
  return (type->isIntegerTy() || type->isFloatingPointTy()) && !isLegalScalar(type);
}

unsigned widthOf(const Value *value) { return value->getType()->getPrimitiveSizeInBits(); }
unsigned wordCount(const Value *value) { return divideCeil(widthOf(value), 64); }

class Splitter {
public:
  explicit Splitter(Function &function) : function(function), builder(function.getContext()) {}

  Error run() {
    std::vector<Instruction *> odd;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
      for (Instruction &instruction : *block)
        if (isOdd(instruction.getType()) || any_of(instruction.operands(), [](Value *operand) {
              return isOdd(operand->getType());
            }))
          odd.push_back(&instruction);
    if (any_of(function.getFunctionType()->params(), isOdd))
      return createStringError("spir64 lacks a parameter type of '" + function.getName() + "'");
    for (Instruction *instruction : odd) {
      builder.SetInsertPoint(instruction);
      if (!split(*instruction))
        return cannotExpress(*instruction);
    }
    for (Instruction *instruction : odd)
      if (auto *phi = dyn_cast<PHINode>(instruction))
        for (const auto &[incoming, block] : zip(phi->incoming_values(), phi->blocks())) {
          const Words parts = wordsOf(incoming);
          for (const auto &[word, part] : zip(words[phi], parts))
            cast<PHINode>(word)->addIncoming(part, block);
        }
    eraseAll(odd);
    return Error::success();
  }

private:
  Value *zero() { return builder.getInt64(0); }
  Value *toWord(Value *value) { return builder.CreateZExt(value, builder.getInt64Ty()); }

  Words wordsOf(Value *value) {
    if (!isOdd(value->getType()))
      return {toWord(value)};
    if (!isa<llvm::Constant>(value)) {
      assert(words[value].size() == wordCount(value));
      return words[value];
    }
    assert(!isa<ConstantExpr>(value));
    APInt bits(widthOf(value), 0);
    if (auto *integer = dyn_cast<ConstantInt>(value))
      bits = integer->getValue();
    else if (auto *number = dyn_cast<ConstantFP>(value))
      bits = number->getValueAPF().bitcastToAPInt();
    Words result;
    for (unsigned i = 0; i < bits.getNumWords(); ++i)
      result.push_back(builder.getInt64(bits.getRawData()[i]));
    return result;
  }

  /// With copies of the sign above the width, if `isSigned`.
  Words wordsOf(Value *value, bool isSigned) {
    Words result = wordsOf(value);
    if (const unsigned spare = wordCount(value) * 64 - widthOf(value); isSigned && spare != 0)
      result.back() = builder.CreateAShr(builder.CreateShl(result.back(), spare), spare);
    return result;
  }

  /// The word that continues `value` upwards.
  Value *filler(const Words &value, bool isSigned) {
    return isSigned ? builder.CreateAShr(value.back(), 63) : zero();
  }

  bool define(Instruction &instruction, Words result) {
    if (!isOdd(instruction.getType())) {
      instruction.replaceAllUsesWith(builder.CreateTrunc(result.front(), instruction.getType()));
      return true;
    }
    result.resize(wordCount(&instruction), zero());
    if (const unsigned used = widthOf(&instruction) % 64)
      result.back() = builder.CreateAnd(result.back(), maskTrailingOnes<uint64_t>(used));
    words[&instruction] = result;
    return true;
  }

  Words add(const Words &left, const Words &right, bool subtract = false) {
    Words sum;
    Value *carry = builder.getInt64(subtract);
    for (const auto &[a, b] : zip(left, right)) {
      Value *partial = builder.CreateAdd(a, subtract ? builder.CreateNot(b) : b);
      sum.push_back(builder.CreateAdd(partial, carry));
      Value *wrapped = builder.CreateICmpULT(partial, a);
      carry = toWord(builder.CreateOr(wrapped, builder.CreateICmpULT(sum.back(), partial)));
    }
    return sum;
  }

  Words multiply(const Words &left, const Words &right) {
    const size_t count = left.size();
    Words product(count, zero());
    for (size_t i = 0; i < count; ++i) {
      Words low(count, zero()), high(count, zero());
      for (size_t j = 0; i + j < count; ++j) {
        low[i + j] = builder.CreateMul(left[i], right[j]);
        if (i + j + 1 < count)
          high[i + j + 1] =
              emitInstruction(builder, "ocl_u_mul_hi", builder.getInt64Ty(), {left[i], right[j]});
      }
      product = add(add(product, low), high);
    }
    return product;
  }

  Words shift(const Words &value, Value *amount, bool isLeft, bool isSigned) {
    const int count = static_cast<int>(value.size());
    const int direction = isLeft ? -1 : 1;
    Value *outside = filler(value, isSigned);
    Value *wholeWords = builder.CreateLShr(amount, 6);
    const auto moved = [&](int index) {
      Value *word = outside;
      for (int distance = 0, from = index; from >= 0 && from < count; ++distance, from += direction)
        word = builder.CreateSelect(builder.CreateICmpEQ(wholeWords, builder.getInt64(distance)),
                                    value[from], word);
      return word;
    };
    const auto along = isLeft ? Instruction::Shl : Instruction::LShr;
    const auto against = isLeft ? Instruction::LShr : Instruction::Shl;
    Value *bits = builder.CreateAnd(amount, 63);
    Words result;
    for (int i = 0; i < count; ++i) {
      // Two steps, because a shift by 64 is undefined.
      Value *entering = builder.CreateBinOp(against, moved(i + direction), builder.getInt64(1));
      entering = builder.CreateBinOp(against, entering, builder.CreateXor(bits, 63));
      result.push_back(builder.CreateOr(builder.CreateBinOp(along, moved(i), bits), entering));
    }
    return result;
  }

  Words compute(BinaryOperator &operation) {
    const Instruction::BinaryOps opcode = operation.getOpcode();
    const bool isSigned =
        is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, opcode);
    const Words left = wordsOf(operation.getOperand(0), isSigned);
    const Words right = wordsOf(operation.getOperand(1), isSigned && !operation.isShift());
    if (left.size() == 1 || operation.isBitwiseLogicOp()) {
      Words result;
      for (const auto &[a, b] : zip(left, right))
        result.push_back(builder.CreateBinOp(opcode, a, b));
      return result;
    }
    assert(!operation.isIntDivRem());
    if (operation.isShift())
      return shift(left, right.front(), opcode == Instruction::Shl, isSigned);
    return opcode == Instruction::Mul ? multiply(left, right)
                                      : add(left, right, opcode == Instruction::Sub);
  }

  Value *compare(ICmpInst &comparison) {
    const Words left = wordsOf(comparison.getOperand(0), comparison.isSigned());
    const Words right = wordsOf(comparison.getOperand(1), comparison.isSigned());
    // The highest word that differs decides, and only the top one has a sign.
    Value *result = nullptr;
    for (size_t i = 0; i < left.size(); ++i) {
      Value *here = builder.CreateICmp(i + 1 == left.size() ? comparison.getPredicate()
                                                            : comparison.getUnsignedPredicate(),
                                       left[i], right[i]);
      result = result ? builder.CreateSelect(builder.CreateICmpEQ(left[i], right[i]), result, here)
                      : here;
    }
    return result;
  }

  bool convert(CastInst &cast) {
    const Instruction::CastOps opcode = cast.getOpcode();
    Value *source = cast.getOperand(0);
    const bool isSigned = opcode == Instruction::SExt || opcode == Instruction::SIToFP;
    if (isa<FPToSIInst, FPToUIInst, PtrToIntInst>(cast))
      return !isOdd(cast.getSrcTy()) &&
             define(cast, {builder.CreateCast(opcode, source, builder.getInt64Ty())});
    if (isa<SIToFPInst, UIToFPInst, IntToPtrInst>(cast) && !isOdd(cast.getDestTy())) {
      cast.replaceAllUsesWith(
          builder.CreateCast(opcode, wordsOf(source, isSigned).front(), cast.getDestTy()));
      return true;
    }
    if (!isa<ZExtInst, SExtInst, TruncInst, BitCastInst>(cast))
      return false;
    Words result = wordsOf(source, isSigned);
    result.resize(wordCount(&cast), filler(result, isSigned));
    return define(cast, result);
  }

  /// Visits the pieces of 8, 4, 2 and 1 bytes that a load or store of `value` touches.
  void forEachPiece(Instruction &access, Value *value,
                    function_ref<void(Type *, Value *address, Align, unsigned offset)> visit) {
    const unsigned size = divideCeil(widthOf(value), 8);
    for (unsigned offset = 0, piece = 8; offset < size; offset += piece) {
      piece = std::min(piece, bit_floor(size - offset));
      visit(builder.getIntNTy(piece * 8),
            addBytes(builder, getLoadStorePointerOperand(&access), offset),
            commonAlignment(getLoadStoreAlignment(&access), offset), offset);
    }
  }

  bool split(Instruction &instruction) {
    if (auto *operation = dyn_cast<BinaryOperator>(&instruction))
      return operation->getType()->isIntegerTy() && define(instruction, compute(*operation));
    if (auto *comparison = dyn_cast<ICmpInst>(&instruction))
      return define(instruction, {compare(*comparison)});
    if (auto *cast = dyn_cast<CastInst>(&instruction))
      return convert(*cast);
    if (auto *select = dyn_cast<SelectInst>(&instruction)) {
      Words result = wordsOf(select->getTrueValue());
      const Words otherwise = wordsOf(select->getFalseValue());
      for (size_t i = 0; i < result.size(); ++i)
        result[i] = builder.CreateSelect(select->getCondition(), result[i], otherwise[i]);
      return define(instruction, result);
    }
    if (auto *phi = dyn_cast<PHINode>(&instruction)) {
      for (unsigned i = 0; i < wordCount(phi); ++i)
        words[phi].push_back(builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues()));
      return true;
    }
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      Words result(wordCount(load), zero());
      forEachPiece(*load, load, [&](Type *type, Value *address, Align alignment, unsigned offset) {
        Value *piece =
            toWord(builder.CreateAlignedLoad(type, address, alignment, load->isVolatile()));
        result[offset / 8] =
            builder.CreateOr(builder.CreateShl(piece, offset % 8 * 8), result[offset / 8]);
      });
      return define(instruction, result);
    }
    if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      const Words value = wordsOf(store->getValueOperand());
      forEachPiece(*store, store->getValueOperand(),
                   [&](Type *type, Value *address, Align alignment, unsigned offset) {
                     Value *piece = builder.CreateTrunc(
                         builder.CreateLShr(value[offset / 8], offset % 8 * 8), type);
                     builder.CreateAlignedStore(piece, address, alignment, store->isVolatile());
                   });
      return true;
    }
    return false;
  }

  Function &function;
  IRBuilder<> builder;
  DenseMap<Value *, Words> words;
};

/// SPIR-V's Boolean is no integer: it has logic and equality, and no place in memory.
Value *withoutBooleanArithmetic(Instruction &instruction) {
  IRBuilder<> builder(&instruction);
  Type *byte = builder.getInt8Ty(), *type = instruction.getType();
  const auto toBoolean = [&](Value *value) {
    return builder.CreateIsNotNull(builder.CreateAnd(value, 1));
  };
  const auto operand = [&](unsigned index, bool isSigned = false) {
    return builder.CreateIntCast(instruction.getOperand(index), byte, isSigned);
  };
  if (type->isIntegerTy(1)) {
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      return toBoolean(builder.CreateAlignedLoad(byte, load->getPointerOperand(), load->getAlign(),
                                                 load->isVolatile()));
    if (isa<TruncInst>(instruction))
      return toBoolean(instruction.getOperand(0));
    if (isa<FPToSIInst, FPToUIInst>(instruction))
      return toBoolean(builder.CreateFPToSI(instruction.getOperand(0), byte));
    if (auto *operation = dyn_cast<BinaryOperator>(&instruction);
        operation && !operation->isBitwiseLogicOp()) {
      Value *left = operand(0);
      return toBoolean(builder.CreateBinOp(operation->getOpcode(), left, operand(1)));
    }
  }
  if (instruction.getNumOperands() == 0 || !instruction.getOperand(0)->getType()->isIntegerTy(1))
    return nullptr;
  if (auto *comparison = dyn_cast<ICmpInst>(&instruction)) {
    Value *left = operand(0, comparison->isSigned());
    return builder.CreateICmp(comparison->getPredicate(), left, operand(1, comparison->isSigned()));
  }
  if (isa<SIToFPInst, UIToFPInst>(instruction))
    return builder.CreateSelect(instruction.getOperand(0),
                                ConstantFP::get(type, isa<SIToFPInst>(instruction) ? -1 : 1),
                                ConstantFP::get(type, 0));
  if (isa<StoreInst>(instruction))
    instruction.setOperand(0, operand(0));
  return nullptr;
}

bool isResize(const Value *value) { return isa<TruncInst, ZExtInst, SExtInst>(value); }

Value *resize(IRBuilderBase &builder, Instruction::CastOps kind, Value *value, Type *type) {
  if (value->getType() == type || !isResize(value))
    return builder.CreateCast(kind, value, type);
  Value *source = cast<CastInst>(value)->getOperand(0);
  const unsigned width = type->getIntegerBitWidth();
  const auto resizeSource = [&](Instruction::CastOps extension) {
    return resize(builder, widthOf(source) > width ? Instruction::Trunc : extension, source, type);
  };
  if (kind == Instruction::ZExt && isa<SExtInst>(value))
    return builder.CreateCast(kind, value, type);
  if (kind == Instruction::Trunc || !isa<TruncInst>(value))
    return resizeSource(cast<CastInst>(value)->getOpcode());
  Value *bits = resizeSource(Instruction::ZExt);
  const unsigned spare = width - widthOf(value);
  return kind == Instruction::ZExt
             ? builder.CreateAnd(bits, APInt::getLowBitsSet(width, widthOf(value)))
             : builder.CreateAShr(builder.CreateShl(bits, spare), spare);
}

} // namespace

void mergeIntegerCasts(Function &function) {
  for (CastInst *cast : collect<CastInst>(function)) {
    if (!isResize(cast) || !isResize(cast->getOperand(0)))
      continue;
    IRBuilder<> builder(cast);
    replace(*cast, resize(builder, cast->getOpcode(), cast->getOperand(0), cast->getType()));
  }
}

Error legalizeIntegers(Function &function) {
  if (Error error = Splitter(function).run())
    return error;
  for (Instruction *instruction : collect(function))
    if (Value *replacement = withoutBooleanArithmetic(*instruction))
      replace(*instruction, replacement);
  return Error::success();
}

} // namespace dpcxx::spirv
