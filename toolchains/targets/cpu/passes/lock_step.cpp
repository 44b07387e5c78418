#include "toolchains/targets/cpu/passes/lock_step.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/block_order.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// The one value that a variable is ever given, as unoptimised code does with each parameter.
const Value *onlyValueOf(const AllocaInst &variable) {
  const Value *value = nullptr;
  for (const User *user : variable.users()) {
    const auto *store = dyn_cast<StoreInst>(user);
    if (store && store->getPointerOperand() == &variable && !value)
      value = store->getValueOperand();
    else if (!isa<LoadInst, LifetimeIntrinsic>(user))
      return nullptr;
  }
  return value;
}

const Value *objectAt(const Value *address) {
  constexpr unsigned Deepest = 8;
  for ([[maybe_unused]] const unsigned depth : seq(Deepest)) {
    address = getUnderlyingObject(address);
    const auto *load = dyn_cast<LoadInst>(address);
    const auto *variable = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
    const Value *source = variable ? onlyValueOf(*variable) : nullptr;
    if (!source || !source->getType()->isPointerTy())
      break;
    address = source;
  }
  return address;
}

/// Device code writes no variable of the program but the counters of a coverage tool.
bool mayBeShared(const Value *object) { return !isa<AllocaInst, GlobalVariable>(object); }

/// Finds the objects that an instruction writes. Null stands for any.
class Writes {
public:
  using Objects = SmallSetVector<const Value *, 2>;

  Objects of(const Instruction &instruction) {
    Objects objects;
    const auto add = [&](const Value *address) {
      const Value *object = address ? objectAt(address) : nullptr;
      if (!object || mayBeShared(object))
        objects.insert(dyn_cast_or_null<Argument>(object));
    };
    const auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (const auto *store = dyn_cast<StoreInst>(&instruction)) {
      add(store->getPointerOperand());
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      add(instruction.getOperand(0));
    } else if (callee && !callee->isDeclaration()) {
      for (const Value *parameter : of(*callee))
        add(parameter ? call->getArgOperand(cast<Argument>(parameter)->getArgNo()) : nullptr);
    } else if (call && !call->onlyReadsMemory()) {
      if (!callee)
        add(nullptr);
      for (const Use &argument : call->args())
        if (argument->getType()->isPointerTy() && !call->onlyReadsMemory(argument.getOperandNo()))
          add(argument);
    }
    return objects;
  }

private:
  Objects of(const Function &function) {
    if (const auto [known, isNew] = functions.try_emplace(&function); !isNew)
      return known->second;
    Objects objects;
    for (const Instruction &instruction : instructions(function))
      objects.insert_range(of(instruction));
    return functions[&function] = objects;
  }

  DenseMap<const Function *, Objects> functions;
};

bool mayAccessShared(const Instruction &instruction) {
  const Value *address = getLoadStorePointerOperand(&instruction);
  return instruction.mayReadOrWriteMemory() && !isa<LifetimeIntrinsic>(instruction) &&
         (!address || mayBeShared(objectAt(address)));
}

void stepAround(Function &function, function_ref<bool(const Instruction &)> isWrite) {
  for (BasicBlock &block : function) {
    bool isInStep = false;
    for (Instruction &instruction : make_early_inc_range(block)) {
      if (isSubGroupSync(instruction) || isBarrier(instruction)) {
        isInStep = true;
      } else if (isWrite(instruction)) {
        IRBuilder<> builder(&instruction);
        if (!std::exchange(isInStep, true))
          callPrimitive(builder, Primitive::Step);
        Instruction *next = instruction.getNextNode();
        builder.SetInsertPoint(&block, next->getIterator());
        if (!isSubGroupSync(*next) && !isBarrier(*next))
          callPrimitive(builder, Primitive::Step);
      } else if (mayAccessShared(instruction)) {
        isInStep = false;
      }
    }
  }
}

/// A work-item that passes by a write, or leaves its loop, must not read before those that still
/// write. The earliest sync point runs first, so any later one than the write holds it back.
void stepWherePathsJoin(Function &kernel, function_ref<bool(const Instruction &)> isWrite) {
  const BlockOrder order(kernel);
  // For each node, the latest one whose writes all that come here have waited for.
  std::vector<unsigned> awaited(order.size(), UINT_MAX);
  awaited[0] = 0;
  unsigned lastWrite = 0;
  for (const unsigned position : seq(order.size() - 1)) {
    const BlockOrder::Node &node = order[position];
    if (!node.block) {
      if (lastWrite >= node.parent)
        lastWrite = position;
      continue;
    }
    // One before a loop saves one in each iteration.
    const bool entersLoop =
        any_of(node.targets, [&](unsigned to) { return order[to].block && order[to].loop; });
    for (Instruction &instruction : *node.block)
      if (isSubGroupSync(instruction) || isBarrier(instruction)) {
        awaited[position] = position;
      } else if (isWrite(instruction)) {
        lastWrite = awaited[position] = position;
      } else if (awaited[position] < lastWrite &&
                 (instruction.isTerminator() ? entersLoop : mayAccessShared(instruction))) {
        IRBuilder<> builder(&instruction);
        callPrimitive(builder, Primitive::Step);
        awaited[position] = position;
      }
    for (const unsigned target : node.targets)
      awaited[target] = std::min(awaited[target], awaited[position]);
  }
}

} // namespace

Error stepAroundVolatileStores(Module &module) {
  for (Function &function : module)
    if (isKernel(function) || !function.use_empty())
      stepAround(function, [](const Instruction &store) {
        return isa<StoreInst>(store) && store.isVolatile() &&
               mayBeShared(objectAt(getLoadStorePointerOperand(&store)));
      });
  return bringIntoKernels(module, Primitive::Step);
}

bool needsLockStep(const Function &kernel) { return any_of(instructions(kernel), isSubGroupSync); }

void deriveLaneFromIndex(Function &kernel) {
  replaceCalls(kernel, Primitive::Lane, [size = subGroupSizeOf(kernel)](IRBuilderBase &builder) {
    return builder.CreateAnd(callPrimitive(builder, Primitive::Index), size - 1);
  });
}

void keepInLockStep(Module &module) {
  Writes writes;
  for (Function *kernel : kernelsOf(module)) {
    if (gangShapeOf(*kernel).width > 1)
      continue;
    deriveLaneFromIndex(*kernel);
    if (!needsLockStep(*kernel))
      continue;
    const auto isWrite = [&](const Instruction &write) { return !writes.of(write).empty(); };
    stepAround(*kernel, isWrite);
    stepWherePathsJoin(*kernel, isWrite);
  }
}

} // namespace dpcxx::cpu
