#include "toolchains/frontend/kernels/canonical_form.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/xxhash.h>

namespace dpcxx::frontend {

using namespace llvm;

static void addOperands(const User &user, GlobalSet &globals) {
  for (Value *operand : user.operands())
    if (auto *global = dyn_cast_or_null<GlobalValue>(operand))
      globals.insert(global);
    else if (const auto *constant = dyn_cast_or_null<Constant>(operand))
      addOperands(*constant, globals);
}

/// Adds what the globals from index `next` on refer to, until nothing new is found.
static void addReferenced(GlobalSet &globals, size_t next) {
  for (; next < globals.size(); ++next) {
    GlobalValue *global = globals[next];
    addOperands(*global, globals);
    if (const auto *function = dyn_cast<Function>(global))
      for (const Instruction &instruction : instructions(*function))
        addOperands(instruction, globals);
  }
}

void addReachable(GlobalValue &root, GlobalSet &globals) {
  if (globals.insert(&root))
    addReferenced(globals, globals.size() - 1);
}

uint64_t programWideHash(const GlobalValue &global) {
  const StringRef file =
      global.hasLocalLinkage() ? StringRef(global.getParent()->getSourceFileName()) : "";
  return xxh3_64bits((global.getName() + " " + file).str());
}

/// Takes off the number by which LLVM made the name unique.
static std::string stemOf(StringRef name) {
  const auto [stem, number] = name.rsplit('.');
  return (!number.empty() && all_of(number, isDigit) ? stem : name).str();
}

/// Names the items "stem", "stem<separator>1" and so on.
template <typename Item> static void renumber(ArrayRef<Item *> items, StringRef separator) {
  std::vector<std::string> stems;
  for (Item *item : items) {
    stems.push_back(stemOf(item->getName()));
    item->setName("");
  }
  StringMap<unsigned> counts;
  for (auto [item, stem] : zip(items, stems)) {
    const unsigned number = counts[stem]++;
    // A type that the module no longer uses may still hold the plain name.
    const bool isPlain = number == 0 && !std::is_same_v<Item, StructType>;
    item->setName(isPlain ? stem : (stem + separator + Twine(number)).str());
  }
}

static bool hasGeneratedName(const GlobalValue &global) {
  return global.hasLocalLinkage() && global.hasName() && !global.getName().starts_with("_Z") &&
         !(global.hasComdat() && global.getComdat()->getName() == global.getName());
}

/// Clang emits strong definitions as it parses them. Programs may walk a section as an array.
static bool isInSourceOrder(const GlobalValue &global) {
  return !global.isDeclaration() &&
         (global.hasExternalLinkage() ||
          (isa<GlobalVariable>(global) && global.hasSection() && global.hasInternalLinkage()));
}

void canonicalize(Module &module) {
  GlobalSet order;
  std::vector<GlobalValue *> others;
  for (GlobalValue &global : module.global_values())
    if (isInSourceOrder(global))
      order.insert(&global);
    else
      others.push_back(&global);
  addReferenced(order, 0);
  std::vector<GlobalValue *> named = others;
  erase_if(named, [](const GlobalValue *global) { return hasGeneratedName(*global); });
  sort(named, [](const GlobalValue *a, const GlobalValue *b) {
    return std::pair(a->isDeclaration(), a->getName()) <
           std::pair(b->isDeclaration(), b->getName());
  });
  for (GlobalValue *global : concat<GlobalValue *>(named, others))
    addReachable(*global, order);

  std::vector<GlobalValue *> generated;
  for (GlobalValue *global : order) {
    if (auto *function = dyn_cast<Function>(global)) {
      module.getFunctionList().splice(module.end(), module.getFunctionList(),
                                      function->getIterator());
    } else if (auto *variable = dyn_cast<GlobalVariable>(global)) {
      module.removeGlobalVariable(variable);
      module.insertGlobalVariable(variable);
    }
    if (hasGeneratedName(*global))
      generated.push_back(global);
  }
  renumber<GlobalValue>(generated, ".");
  renumber<StructType>(module.getIdentifiedStructTypes(), "_");
}

void dropSourceLocations(Module &module) {
  const unsigned kind = module.getMDKindID("srcloc");
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<CallBase>(instruction))
        instruction.setMetadata(kind, nullptr);
}

} // namespace dpcxx::frontend
