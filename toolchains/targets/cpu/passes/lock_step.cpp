#include "toolchains/targets/cpu/passes/lock_step.hpp"

#include "toolchains/device/passes/image_tools.hpp"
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

/// Finds the objects that an instruction writes other than atomically. Null stands for any.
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
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      add(store->getPointerOperand());
    else if (const auto *block = dyn_cast<MemIntrinsic>(&instruction))
      add(block->getRawDest());
    else if (call && call->getCalledFunction())
      for (const Value *parameter : of(*call->getCalledFunction()))
        add(parameter ? call->getArgOperand(cast<Argument>(parameter)->getArgNo()) : nullptr);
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
      } else if (instruction.mayReadOrWriteMemory()) {
        const Value *address = getLoadStorePointerOperand(&instruction);
        isInStep &= address && !mayBeShared(getUnderlyingObject(address));
      }
    }
  }
}

} // namespace

Error stepAroundVolatileStores(Module &module) {
  for (Function &function : module)
    // Whoever calls through a pointer or from another file cannot stop and resume.
    if (isKernel(function) || (!function.hasAddressTaken() && !function.use_empty()))
      stepAround(function, [](const Instruction &store) {
        return isa<StoreInst>(store) && store.isVolatile() &&
               mayBeShared(objectAt(getLoadStorePointerOperand(&store)));
      });
  return inlineIntoKernels(
      module, [](const Function &callee) { return primitiveOf(callee) == Primitive::Step; });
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
    if (needsLockStep(*kernel))
      stepAround(*kernel, [&](const Instruction &write) { return !writes.of(write).empty(); });
  }
}

} // namespace dpcxx::cpu
