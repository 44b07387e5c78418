#include "toolchains/targets/cpu/strip_mining/strip_mining.hpp"

#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/strip_mining/slots.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

cl::opt<int> threshold("cpu-strip-mine-threshold", cl::init(200), cl::Hidden,
                       cl::desc("The vector instructions that a kernel needs to be strip-mined"));

constexpr StringLiteral StripMined = "dpcxx-strip-mined";
/// A chunk's accesses to its slots are volatile. The code generator would spend time on reordering
/// them, and would turn a blend into a masked store, which the next load must wait for.
constexpr bool KeepsForm = true;

Value *toStored(IRBuilderBase &builder, Value *value) {
  Type *type = storedAs(value->getType());
  return type == value->getType() ? value : builder.CreateSExt(value, type);
}

Value *fromStored(IRBuilderBase &builder, Value *value, Type *type) {
  if (type == value->getType())
    return value;
  return type->isIntOrIntVectorTy(1) ? builder.CreateIsNeg(value)
                                     : builder.CreateTrunc(value, type);
}

/// Makes all that is outside the strips load and store its slots.
class WholeVectors {
public:
  WholeVectors(Function &function, const Strips &strips, const Slots &slots)
      : strips(strips), slots(slots), builder(function.getContext()),
        original(to_vector(make_pointer_range(instructions(function)))) {}

  /// Returns the instructions that only strips still use.
  std::vector<Instruction *> run() {
    std::vector<Instruction *> replaced;
    for (Instruction *instruction : original) {
      if (strips.stripOf(instruction))
        continue;
      if (isPhiInSlot(*instruction, strips))
        findCopies(*cast<PHINode>(instruction));
      if (isPhiInSlot(*instruction, strips) || strips.isRepeated(instruction))
        replaced.push_back(instruction);
      else
        rewrite(*instruction);
    }
    for (const auto &[edge, copies] : edges) {
      const auto [from, to] = edge;
      builder.SetInsertPoint(
          (from->getSingleSuccessor() ? from : SplitBlockPredecessors(to, from, ".copies"))
              ->getTerminator());
      // A copy may write the slot that another reads.
      const auto values = map_to_vector(
          copies, [&, from = from](const Copy &copy) { return wholeOf(copy.value, from->back()); });
      for (const auto [copy, value] : zip_equal(copies, values))
        store(value, copy.slot);
    }
    return replaced;
  }

private:
  struct Copy {
    Value *value;
    Slot slot;
  };

  /// A value that is passed directly may have left its slot by then.
  void findCopies(PHINode &phi) {
    const Slot slot = slots.at(&phi);
    SmallPtrSet<BasicBlock *, 4> seen;
    for (const auto [from, value] : zip_equal(phi.blocks(), phi.incoming_values())) {
      const bool isInPlace = slots.lookup(value) == slot &&
                             !isPassedDirectly(*cast<Instruction>(value), from->back(), strips);
      if (!isa<PoisonValue>(value) && !isInPlace && seen.insert(from).second)
        edges[{from, phi.getParent()}].push_back({value, slot});
    }
    // Splitting an edge would otherwise make more phis.
    for (Use &use : phi.incoming_values())
      use.set(PoisonValue::get(phi.getType()));
  }

  void rewrite(Instruction &instruction) {
    auto *phi = dyn_cast<PHINode>(&instruction);
    SmallDenseMap<std::pair<Value *, Instruction *>, Value *> made;
    for (Use &use : instruction.operands()) {
      Instruction &place = phi ? phi->getIncomingBlock(use)->back() : instruction;
      builder.SetInsertPoint(&place);
      Value *&whole = made[{use, &place}];
      use.set(whole = whole ? whole : wholeOf(use, place));
    }
    if (const auto slot = slots.find(&instruction); slot != slots.end()) {
      builder.SetInsertPoint(instruction.getParent(), *instruction.getInsertionPointAfterDef());
      store(&instruction, slot->second);
    }
  }

  Value *addressOf(Slot slot) {
    return builder.CreateInBoundsPtrAdd(slot.area, builder.getInt64(slot.offset));
  }

  void store(Value *value, Slot slot) {
    Value *stored = toStored(builder, value);
    builder.CreateAlignedStore(stored, addressOf(slot), SlotAlignment);
  }

  Value *wholeOf(Value *value, const Instruction &place) {
    auto *source = dyn_cast<Instruction>(value);
    if (!source || !strips.isWide(value))
      return value;
    if (Value *scalar = getSplatValue(value)) {
      const Loop *loop = strips.keptLoopOf(place.getParent());
      BasicBlock *outside =
          loop && loop->isLoopInvariant(scalar) ? loop->getLoopPredecessor() : nullptr;
      return IRBuilder<>(outside ? outside->getTerminator() : &*builder.GetInsertPoint())
          .CreateVectorSplat(strips.width, scalar);
    }
    if (strips.isRepeated(value)) {
      Instruction *copy = source->clone();
      for (Use &operand : copy->operands())
        operand.set(wholeOf(operand, place));
      return builder.Insert(copy);
    }
    if (isPassedDirectly(*source, place, strips))
      return value;
    Type *type = value->getType();
    return fromStored(
        builder,
        builder.CreateAlignedLoad(storedAs(type), addressOf(slots.at(value)), SlotAlignment), type);
  }

  const Strips &strips;
  const Slots &slots;
  IRBuilder<> builder;
  const SmallVector<Instruction *> original;
  MapVector<std::pair<BasicBlock *, BasicBlock *>, SmallVector<Copy>> edges;
};

using Tables = DenseMap<Constant *, GlobalVariable *>;

/// Writes the loop of one strip.
class ChunkLoop {
public:
  ChunkLoop(const Strips &strips, const Slots &slots, Tables &tables, const Strips::Strip &strip)
      : strips(strips), slots(slots), tables(tables), strip(strip),
        before(strip.front()->getParent()), builder(before->getContext()) {}

  void run() {
    BasicBlock *after = before->splitBasicBlock(strip.front());
    BasicBlock *loop =
        BasicBlock::Create(before->getContext(), "chunk", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);
    builder.SetInsertPoint(loop);
    first = builder.CreatePHI(builder.getInt64Ty(), 2);
    first->addIncoming(builder.getInt64(0), before);
    for (Instruction *member : strip) {
      builder.SetCurrentDebugLocation(member->getDebugLoc());
      if (member->getType()->isIntegerTy()) {
        member->replaceAllUsesWith(collectBits(*member));
        continue;
      }
      Value *chunk = narrow(*member, 0);
      chunks[{member, 0}] = chunk;
      if (const auto slot = slots.find(member); slot != slots.end()) {
        Value *stored = toStored(builder, chunk);
        builder.CreateAlignedStore(stored, addressIn(slot->second, stored->getType(), 0),
                                   alignmentOf(stored->getType(), SlotAlignment), KeepsForm);
      }
    }
    Value *next = builder.CreateAdd(first, builder.getInt64(strips.chunkWidth), "", true, true);
    first->addIncoming(next, loop);
    builder.CreateCondBr(builder.CreateICmpEQ(next, builder.getInt64(strips.width)), after, loop);
  }

private:
  Type *chunkType(Type *wide) const {
    return wide->isVoidTy() ? wide : FixedVectorType::get(wide->getScalarType(), strips.chunkWidth);
  }

  Align alignmentOf(Type *chunk, Align whole) const {
    return commonAlignment(whole, before->getDataLayout().getTypeStoreSize(chunk));
  }

  Value *addressIn(Value *start, Type *vector, unsigned crossing) {
    Value *&address = addresses[{start, vector->getScalarType(), crossing}];
    if (!address)
      address = builder.CreateGEP(vector->getScalarType(), start,
                                  crossing ? builder.CreateXor(first, crossing) : first);
    return address;
  }

  Value *addressIn(Slot slot, Type *vector, unsigned crossing) {
    return builder.CreatePtrAdd(addressIn(slot.area, vector, crossing),
                                builder.getInt64(slot.offset));
  }

  Value *load(Value *address, Type *wide) {
    Type *stored = storedAs(chunkType(wide));
    return fromStored(
        builder,
        builder.CreateAlignedLoad(stored, address, alignmentOf(stored, SlotAlignment), KeepsForm),
        chunkType(wide));
  }

  Value *chunkOfConstant(Constant &whole, unsigned crossing) {
    const auto element = [&](unsigned lane) { return whole.getAggregateElement(lane); };
    if (all_of(seq(strips.width), [&](unsigned lane) {
          return element(lane) && element(lane) == element(lane % strips.chunkWidth);
        }))
      return ConstantVector::get(map_to_vector(seq(strips.chunkWidth), element));
    GlobalVariable *&table = tables[&whole];
    if (!table) {
      auto *contents = cast<Constant>(toStored(builder, &whole));
      table = new GlobalVariable(*before->getModule(), contents->getType(), /*isConstant=*/true,
                                 GlobalValue::PrivateLinkage, contents, "lanes");
      table->setAlignment(SlotAlignment);
      table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    }
    return load(addressIn(table, table->getValueType(), crossing), whole.getType());
  }

  /// The lanes from `first ^ crossing` on.
  Value *chunkOf(Value *value, unsigned crossing) {
    if (!strips.isWide(value))
      return value;
    if (Value *known = chunks.lookup({value, crossing}))
      return known;
    Value *chunk = nullptr;
    if (auto *constant = dyn_cast<Constant>(value))
      chunk = chunkOfConstant(*constant, crossing);
    else if (Value *scalar = getSplatValue(value))
      chunk = IRBuilder<>(before->getTerminator()).CreateVectorSplat(strips.chunkWidth, scalar);
    else if (strips.isRepeated(value))
      chunk = narrow(*cast<Instruction>(value), crossing);
    else
      chunk =
          load(addressIn(slots.at(value), storedAs(value->getType()), crossing), value->getType());
    return chunks[{value, crossing}] = chunk;
  }

  Value *narrow(Instruction &wide, unsigned crossing) {
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&wide))
      return builder.CreateShuffleVector(
          chunkOf(wide.getOperand(0), strips.crossingOf(wide)),
          map_to_vector(shuffle->getShuffleMask().take_front(strips.chunkWidth),
                        [&](int lane) { return int(lane % strips.chunkWidth); }));
    const Use *address = addressOf(wide);
    const bool isContiguous = address && !strips.isWide(*address);
    const auto *call = dyn_cast<IntrinsicInst>(&wide);
    SmallVector<Value *> operands;
    for (const Use &operand : call ? call->args() : std::as_const(wide).operands())
      operands.push_back(isContiguous && &operand == address
                             ? addressIn(operand, accessedTypeOf(wide), 0)
                             : chunkOf(operand, crossing));
    const auto aligned = [&](MaybeAlign whole) {
      return isContiguous ? alignmentOf(chunkType(accessedTypeOf(wide)), whole.valueOrOne())
                          : whole.valueOrOne();
    };
    if (call) {
      CallInst *copy =
          builder.CreateIntrinsic(chunkType(wide.getType()), call->getIntrinsicID(), operands);
      copy->copyIRFlags(call);
      if (const unsigned index = address ? address->getOperandNo() : 0; address)
        copy->addParamAttr(index, Attribute::getWithAlignment(wide.getContext(),
                                                              aligned(call->getParamAlign(index))));
      return copy;
    }
    Instruction *copy = wide.clone();
    copy->mutateType(chunkType(wide.getType()));
    for (const auto [index, operand] : enumerate(operands))
      copy->setOperand(index, operand);
    if (address)
      setLoadStoreAlignment(copy, aligned(getLoadStoreAlignment(&wide)));
    return builder.Insert(copy);
  }

  /// For the cast of a mask to an integer. Where only zero matters, the bits need no order.
  Value *collectBits(Instruction &cast) {
    Type *type = cast.getType();
    Value *bits = builder.CreateZExt(
        builder.CreateBitCast(chunkOf(cast.getOperand(0), 0), builder.getIntNTy(strips.chunkWidth)),
        type);
    PHINode *earlier = PHINode::Create(type, 2, "", first->getIterator());
    Constant *zero = Constant::getNullValue(type);
    const bool needsOrder = any_of(cast.users(), [&](const User *user) {
      return !ICmpInst::classof(user) || !llvm::cast<ICmpInst>(user)->isEquality() ||
             user->getOperand(1) != zero;
    });
    if (needsOrder)
      bits = builder.CreateShl(bits, builder.CreateZExtOrTrunc(first, type));
    Value *all = builder.CreateOr(earlier, bits);
    earlier->addIncoming(zero, before);
    earlier->addIncoming(all, first->getParent());
    return all;
  }

  const Strips &strips;
  const Slots &slots;
  Tables &tables;
  const Strips::Strip &strip;
  BasicBlock *before;
  IRBuilder<> builder;
  /// The number of the chunk's first lane.
  PHINode *first = nullptr;
  DenseMap<std::pair<Value *, unsigned>, Value *> chunks;
  DenseMap<std::tuple<Value *, Type *, unsigned>, Value *> addresses;
};

bool isWorthStripMining(Function &kernel, unsigned width, unsigned chunkWidth) {
  constexpr unsigned LeastChunks = 4;
  return width >= LeastChunks * chunkWidth &&
         count_if(instructions(kernel), [](const Instruction &instruction) {
           return instruction.getType()->isVectorTy();
         }) >= threshold;
}

} // namespace

void stripMine(Function &kernel, const VectorUnit &unit) {
  const unsigned width = gangShapeOf(kernel).width, chunkWidth = unit.bits / 32;
  if (unit.bits == 512 || !isWorthStripMining(kernel, width, chunkWidth))
    return;
  EliminateUnreachableBlocks(kernel);
  const Strips strips(kernel, width, chunkWidth);
  const Slots slots = assignSlots(kernel, strips);
  std::vector<Instruction *> replaced = WholeVectors(kernel, strips, slots).run();
  Tables tables;
  // From the last on, since a split moves all that follows it.
  for (const Strips::Strip &strip : reverse(strips.all)) {
    ChunkLoop(strips, slots, tables, strip).run();
    append_range(replaced, strip);
  }
  for (Instruction *instruction : replaced)
    instruction->dropAllReferences();
  for (Instruction *instruction : replaced) {
    assert(instruction->use_empty());
    instruction->eraseFromParent();
  }
  kernel.addFnAttr(StripMined);
}

bool isStripMined(const Function &kernel) { return kernel.hasFnAttribute(StripMined); }

} // namespace dpcxx::cpu
