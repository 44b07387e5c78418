#include "toolchains/device/passes/long_double.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/TypeFinder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace dpcxx {
namespace {

class Replacer : public ValueMapTypeRemapper, public ValueMaterializer {
public:
  Type *remapType(Type *type) override {
    // A vector has their alignment in every data layout, which `i128` has not.
    if (type->isX86_FP80Ty() || type->isFP128Ty())
      return FixedVectorType::get(Type::getInt64Ty(type->getContext()), 2);
    if (type->getNumContainedTypes() == 0 || type->isVectorTy())
      return type;
    if (Type *known = types.lookup(type))
      return known;
    Type *replaced = rebuild(type);
    return types[type] = replaced;
  }

  Value *materialize(Value *value) override {
    const auto *number = dyn_cast<ConstantFP>(value);
    if (!number || !changes(number->getType()))
      return nullptr;
    const APInt bits = number->getValueAPF().bitcastToAPInt().zext(128);
    return ConstantDataVector::get(value->getContext(), ArrayRef(bits.getRawData(), 2));
  }

  bool changes(Type *type) { return remapType(type) != type; }

private:
  Type *rebuild(Type *type) {
    const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
    if (equal(parts, type->subtypes()))
      return type;
    if (const auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    const auto *record = dyn_cast<StructType>(type);
    if (!record)
      return ArrayType::get(parts[0], type->getArrayNumElements());
    return record->isLiteral() ? StructType::get(type->getContext(), parts, record->isPacked())
                               : StructType::create(parts, record->getName(), record->isPacked());
  }

  DenseMap<Type *, Type *> types;
};

bool holdsLongDouble(Module &module, Replacer &replacer) {
  const auto changes = [&](const Value *value) { return replacer.changes(value->getType()); };
  TypeFinder records;
  records.run(module, /*onlyNamed=*/false);
  if (any_of(records, [&](Type *record) { return replacer.changes(record); }) ||
      any_of(module.global_values(),
             [&](const GlobalValue &global) { return replacer.changes(global.getValueType()); }))
    return true;
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      const auto *slot = dyn_cast<AllocaInst>(&instruction);
      const auto *address = dyn_cast<GetElementPtrInst>(&instruction);
      if (changes(&instruction) || any_of(instruction.operand_values(), changes) ||
          (slot && replacer.changes(slot->getAllocatedType())) ||
          (address && replacer.changes(address->getSourceElementType())))
        return true;
    }
  return false;
}

/// A function's type cannot change, so a new function takes over its body and its uses.
void replaceSignature(Function &function, Replacer &replacer) {
  AttributeList attributes = function.getAttributes();
  for (const unsigned index : attributes.indexes())
    for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::StructRet})
      if (const Attribute typed = attributes.getAttributeAtIndex(index, kind); typed.isValid())
        attributes = attributes.replaceAttributeTypeAtIndex(
            function.getContext(), index, kind, replacer.remapType(typed.getValueAsType()));
  function.setAttributes(attributes);
  if (!replacer.changes(function.getFunctionType()))
    return;
  Function *replaced =
      Function::Create(cast<FunctionType>(replacer.remapType(function.getFunctionType())),
                       function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), replaced);
  replaced->copyAttributesFrom(&function);
  for (const unsigned index : attributes.indexes())
    replaced->removeAttributeAtIndex(index, Attribute::NoFPClass);
  replaced->setComdat(function.getComdat());
  replaced->copyMetadata(&function, 0);
  replaced->takeName(&function);
  replaced->splice(replaced->end(), &function);
  for (auto [from, to] : zip(function.args(), replaced->args())) {
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
  }
  function.replaceAllUsesWith(replaced);
  function.eraseFromParent();
}

} // namespace

void carryLongDoubleAsBytes(Module &module) {
  Replacer replacer;
  if (!holdsLongDouble(module, replacer))
    return;
  for (Function &function : make_early_inc_range(module))
    replaceSignature(function, replacer);
  ValueToValueMapTy values;
  ValueMapper mapper(values, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, &replacer,
                     &replacer);
  for (GlobalVariable &global : module.globals())
    if (global.hasInitializer())
      global.replaceInitializer(mapper.mapConstant(*global.getInitializer()));
  for (Function &function : module)
    mapper.remapFunction(function);
}

} // namespace dpcxx
