// Each part has its own copy of the constants that it uses, and equal parts are merged. That shows
// only if an address gets out of a kernel, where another can compare it. This finds the constants
// for which that cannot be ruled out.
//
// The code is unoptimised, so an address is followed through local variables, calls and returns.
// Any use that is not known to be harmless counts as an escape, which costs only build time.
#include "toolchains/device/post_link/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace dpcxx {
namespace {

/// The values that may be the address, or be derived from it.
using Copies = llvm::SmallSetVector<const llvm::Value *, 16>;

/// Returns false unless the local variable is only loaded and stored.
bool addLoads(const llvm::Value &variable, Copies &copies) {
  return llvm::all_of(variable.uses(), [&](const llvm::Use &use) {
    const llvm::User *user = use.getUser();
    if (llvm::isa<llvm::AddrSpaceCastInst>(user))
      return addLoads(*user, copies);
    if (llvm::isa<llvm::StoreInst>(user))
      return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
    if (llvm::isa<llvm::LoadInst>(user))
      copies.insert(user);
    return llvm::isa<llvm::LoadInst, llvm::LifetimeIntrinsic>(user);
  });
}

class EscapeAnalysis {
public:
  struct Fate {
    bool escapes = false;
    /// Only of a parameter.
    bool isReturned = false;
    /// It is a variadic argument, which `printf` may print as an address.
    bool isPrinted = false;
  };

  /// Takes a variable or a parameter.
  Fate of(const llvm::Value &address) {
    if (const auto [found, isNew] = known.try_emplace(&address, Fate{.escapes = true}); !isNew)
      return found->second;
    Fate fate;
    Copies copies;
    copies.insert(&address);
    for (size_t next = 0; next < copies.size() && !fate.escapes; ++next)
      for (const llvm::Use &use : copies[next]->uses())
        if (const auto *exit = llvm::dyn_cast<llvm::ReturnInst>(use.getUser()); !exit)
          fate.escapes |= !follow(use, copies, fate);
        else if (llvm::isa<llvm::Argument>(address))
          fate.isReturned = true;
        else
          copies.insert_range(exit->getFunction()->users());
    return known[&address] = fate;
  }

private:
  /// These return false for an escape.
  bool follow(const llvm::Use &use, Copies &copies, Fate &fate) {
    const llvm::User *user = use.getUser();
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user))
      return followInto(*call, use, copies, fate);
    if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      const llvm::Value *place = store->getPointerOperand()->stripPointerCasts();
      return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex() ||
             (llvm::isa<llvm::AllocaInst>(place) && addLoads(*place, copies));
    }
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate, llvm::GetElementPtrInst,
                  llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst>(user)) {
      copies.insert(user);
      return true;
    }
    return llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user);
  }

  bool followInto(const llvm::CallBase &call, const llvm::Use &use, Copies &copies, Fate &outer) {
    const llvm::Function *callee = call.getCalledFunction();
    if (!callee || !use->getType()->isPointerTy())
      return false;
    if (use.getOperandNo() >= callee->arg_size()) {
      outer.isPrinted = true;
      return callee->isDeclaration();
    }
    // The target's functions keep no pointer: its atomics take the values to store as integers.
    const Fate fate = callee->isDeclaration()
                          ? Fate{.isReturned = call.getType()->isPointerTy() &&
                                               callee->getName() != DeviceGlobalAddress}
                          : of(*callee->getArg(use.getOperandNo()));
    if (fate.isReturned)
      copies.insert(&call);
    outer.isPrinted |= fate.isPrinted;
    return !fate.escapes;
  }

  llvm::DenseMap<const llvm::Value *, Fate> known;
};

} // namespace

void markEscapingConstants(llvm::Module &module) {
  EscapeAnalysis analysis;
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (!variable.isConstant() && !variable.hasAttribute(VariableAttribute))
      continue;
    // Of the constants that may be merged, a program can hold the address of a string only.
    const bool isNamed = !variable.hasGlobalUnnamedAddr();
    if (!isNamed &&
        !(variable.hasInitializer() && llvm::isa<llvm::ConstantData>(variable.getInitializer())))
      continue;
    if (const auto fate = analysis.of(variable); fate.escapes || (isNamed && fate.isPrinted))
      variable.addAttribute(EscapingAttribute);
  }
}

} // namespace dpcxx
