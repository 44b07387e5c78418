// Where the variables of a hierarchical kernel live.
//
// SROA would give each work-item its own copy of a variable that work-items write. But who writes
// a variable shows only once the lambdas that capture it are gone. So SROA runs in rounds, with a
// pin on each shared variable whose uses are not all known to be harmless. What keeps its pin goes
// to local memory.
#include "toolchains/device/hierarchical/scopes.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace dpcxx::hierarchical {
namespace {

/// Whether all uses of an object's address, other than to compute more addresses, pass the test.
bool allAccesses(const Value &address, function_ref<bool(const Use &)> test) {
  return all_of(address.uses(), [&](const Use &use) {
    return isa<GetElementPtrInst, AddrSpaceCastInst>(use.getUser())
               ? allAccesses(*use.getUser(), test)
               : test(use);
  });
}

bool onlyReads(const Use &use) {
  return isa<LoadInst>(use.getUser()) ||
         (isa<MemTransferInst>(use.getUser()) && use.getOperandNo() == 1);
}

bool onlyWrites(const Use &use) {
  if (isa<StoreInst>(use.getUser()))
    return use.getOperandNo() == StoreInst::getPointerOperandIndex();
  return isa<MemIntrinsic, LifetimeIntrinsic>(use.getUser());
}

/// Makes the users of `address` use `generic`, whatever address space they expected.
Error redirect(Value &address, Value &generic) {
  while (!address.use_empty()) {
    Use &use = *address.use_begin();
    auto *user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
      Value *derived = &generic;
      if (auto *element = dyn_cast<GetElementPtrInst>(user))
        derived = IRBuilder<>(user).CreateGEP(element->getSourceElementType(), &generic,
                                              SmallVector<Value *>(element->indices()), "",
                                              element->getNoWrapFlags());
      if (Error error = redirect(*user, *derived))
        return error;
      user->eraseFromParent();
    } else if (isa<LifetimeIntrinsic>(user)) {
      user->eraseFromParent();
    } else if (address.getType() != generic.getType() && !onlyReads(use) && !onlyWrites(use)) {
      return createStringError("a variable at work-group scope is used as private memory");
    } else {
      use.set(&generic);
      if (auto *memory = dyn_cast<MemIntrinsic>(user)) {
        SmallVector<Type *> types = {memory->getRawDest()->getType()};
        if (auto *transfer = dyn_cast<MemTransferInst>(memory))
          types.push_back(transfer->getRawSource()->getType());
        types.push_back(memory->getLength()->getType());
        memory->setCalledFunction(Intrinsic::getOrInsertDeclaration(
            memory->getModule(), memory->getIntrinsicID(), types));
      }
    }
  }
  if (address.isUsedByMetadata() && address.getType() == generic.getType())
    ValueAsMetadata::handleRAUW(&address, &generic);
  return Error::success();
}

class Placement {
public:
  Placement(Function &kernel, const BlockSet &groupScope, const Sharing &sharing)
      : kernel(kernel), groupScope(groupScope), sharing(sharing) {
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return TargetIRAnalysis(); });
    analyses.registerPass([] { return AssumptionAnalysis(); });
  }

  Error run() {
    for (bool hasChanged = true; hasChanged;) {
      const size_t pins = promote();
      hasChanged = simplify();
      hasChanged |= allocatePrivateMemory();
      hasChanged |= pinnedVariables().size() < pins;
    }
    if (!callsIn(kernel, PrivateAllocate).empty())
      return createStringError("a private_memory must be a variable, or a fixed part of one");
    addressPrivateMemory();

    for (AllocaInst *variable : sharedVariables()) {
      Value *memory = allocateLocal(kernel, *variable->getAllocationSize(kernel.getDataLayout()),
                                    variable->getAlign());
      if (Error error = redirect(*variable, *memory))
        return error;
      variable->eraseFromParent();
    }
    shareClosure();
    return Error::success();
  }

private:
  bool isAtGroupScope(const Use &use) const {
    return groupScope.contains(cast<Instruction>(use.getUser())->getParent());
  }

  std::vector<AllocaInst *> sharedVariables() const {
    std::vector<AllocaInst *> variables;
    for (Instruction &instruction : kernel.getEntryBlock())
      if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
        // One that is not known is a piece that SROA has cut from another.
        const auto known = sharing.find(variable);
        if (known != sharing.end() ? known->second : !allAccesses(*variable, [&](const Use &use) {
              return !isAtGroupScope(use);
            }))
          variables.push_back(variable);
      }
    return variables;
  }

  std::vector<AllocaInst *> pinnedVariables() const {
    std::vector<AllocaInst *> variables = sharedVariables();
    std::erase_if(variables, [&](const AllocaInst *variable) {
      return allAccesses(*variable, [&](const Use &use) {
        return onlyReads(use) || (onlyWrites(use) && isAtGroupScope(use));
      });
    });
    return variables;
  }

  /// SROA needs constant indices, and does not fold them itself.
  bool simplify() {
    bool hasChanged = false;
    for (BasicBlock *block : ReversePostOrderTraversal(&kernel))
      for (Instruction &instruction : make_early_inc_range(*block))
        if (isa<CastInst, BinaryOperator>(instruction))
          if (Value *simpler = simplifyInstruction(&instruction, kernel.getDataLayout())) {
            instruction.replaceAllUsesWith(simpler);
            instruction.eraseFromParent();
            hasChanged = true;
          }
    return hasChanged;
  }

  /// Returns the number of variables that had to be pinned.
  size_t promote() {
    std::vector<Instruction *> pins;
    IRBuilder<> builder(kernel.getEntryBlock().getTerminator());
    for (AllocaInst *variable : pinnedVariables())
      pins.push_back(cast<Instruction>(builder.CreatePtrToInt(variable, builder.getInt64Ty())));
    SROAPass(SROAOptions::PreserveCFG).run(kernel, analyses);
    for (Instruction *pin : pins)
      pin->eraseFromParent();
    return pins.size();
  }

  /// Each construction gets a variable in each work-item, and the object holds the variable's
  /// number. That is right only if a construction always makes the same object.
  bool allocatePrivateMemory() {
    const size_t before = privateMemory.size();
    for (CallInst *call : callsIn(kernel, PrivateAllocate)) {
      if (!isa<AllocaInst>(call->getArgOperand(0)->stripInBoundsConstantOffsets()))
        continue;
      const auto argument = [&](unsigned index) {
        return cast<ConstantInt>(call->getArgOperand(index))->getZExtValue();
      };
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), privateMemory.size()));
      privateMemory.emplace_back(argument(1), Align(argument(2)));
      call->eraseFromParent();
    }
    return privateMemory.size() != before;
  }

  void addressPrivateMemory() {
    std::vector<Value *> variables;
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    for (const auto &[size, alignment] : privateMemory) {
      AllocaInst *variable = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size));
      variable->setAlignment(alignment);
      variables.push_back(variable);
    }
    for (CallInst *call : callsIn(kernel, PrivateAddress)) {
      builder.SetInsertPoint(call);
      Value *number = call->getArgOperand(0), *address = nullptr;
      for (const auto [index, variable] : enumerate(variables)) {
        Value *isThis = builder.CreateICmpEQ(number, builder.getInt32(index));
        if (isThis == builder.getFalse())
          continue;
        Value *generic = builder.CreateAddrSpaceCast(variable, call->getType());
        address = address ? builder.CreateSelect(isThis, generic, address) : generic;
      }
      call->replaceAllUsesWith(address ? address : PoisonValue::get(call->getType()));
      call->eraseFromParent();
    }
  }

  /// Each work-item may have its own copy of the closure, so no pointer to that may be passed on.
  void shareClosure() {
    Argument &closure = *kernel.getArg(0);
    const auto start = find_if(kernel, [&](BasicBlock &b) { return groupScope.contains(&b); });
    if (start == kernel.end() || allAccesses(closure, onlyReads))
      return;
    const KernelRecord record = *getKernelRecord(kernel);
    const Align alignment(record.closureAlignment);
    Value *copy = allocateLocal(kernel, record.closureSize, alignment);
    closure.replaceAllUsesWith(copy);
    IRBuilder<>(&*start, start->getFirstInsertionPt())
        .CreateMemCpy(copy, alignment, &closure, alignment, record.closureSize);
  }

  Function &kernel;
  const BlockSet &groupScope;
  const Sharing &sharing;
  FunctionAnalysisManager analyses;
  /// The size and alignment of each.
  std::vector<std::pair<uint64_t, Align>> privateMemory;
};

} // namespace

Error placeVariables(Function &kernel, const BlockSet &groupScope, const Sharing &sharing) {
  return Placement(kernel, groupScope, sharing).run();
}

} // namespace dpcxx::hierarchical
