#include "toolchains/device/post_link/part_extractor.hpp"

#include "toolchains/device/post_link/passes.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dpcxx {

namespace {

/// Debug information may name a function or variable that the image lacks.
struct AbsentGlobals final : llvm::ValueMaterializer {
  llvm::Value *materialize(llvm::Value *value) override {
    return llvm::isa<llvm::GlobalValue>(value) ? llvm::Constant::getNullValue(value->getType())
                                               : nullptr;
  }
};

} // namespace

PartExtractor::PartExtractor(llvm::Module &linked, const LinkedUnits &units,
                             llvm::StringRef library)
    : linked(linked), units(units), names(library) {
  for (llvm::StructType *type : linked.getIdentifiedStructTypes())
    type->setName("");
}

PartExtractor::Contents PartExtractor::contentsFor(llvm::ArrayRef<llvm::Function *> kernels) {
  Contents contents;
  contents.values.insert_range(kernels);
  for (size_t next = 0; next < contents.values.size(); ++next) {
    llvm::GlobalValue *value = contents.values[next];
    const auto [known, isNew] = references.try_emplace(value);
    if (isNew)
      known->second = referencesOf(*value);
    for (const Reference &reference : known->second)
      contents.values.insert(reference.target);

    if (const auto *function = llvm::dyn_cast<llvm::Function>(value))
      if (const auto *unit = units.find(unitOf(*function));
          unit != units.end() && contents.units.insert(&unit->second))
        contents.values.insert_range(unit->second.retained);
  }
  return contents;
}

/// Coverage data is merged by name with that of other images and of the host.
static bool staysVisible(const llvm::GlobalObject &object) {
  const auto *function = llvm::dyn_cast<llvm::Function>(&object);
  return object.isDeclaration() ||
         (function ? isKernel(*function)
                   : object.hasSection() || object.getName().starts_with("__prof"));
}

static bool needsName(const llvm::GlobalObject &object) {
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  return staysVisible(object) || (variable && variable->hasAttribute(VariableAttribute));
}

/// Its name keeps its unit's id, so that no part with another such constant can be equal.
static bool hasIdentity(const llvm::GlobalValue &value) {
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  return variable && variable->hasAttribute(EscapingAttribute) &&
         !variable->hasGlobalUnnamedAddr() && !needsName(*variable);
}

static bool hasDebugInformation(const llvm::GlobalValue *value) {
  return llvm::cast<llvm::GlobalObject>(value)->hasMetadata(llvm::LLVMContext::MD_dbg);
}

static llvm::GlobalObject *declareIn(llvm::Module &image, const llvm::GlobalObject &original) {
  llvm::GlobalObject *copy = nullptr;
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&original)) {
    auto *variableCopy = new llvm::GlobalVariable(
        image, variable->getValueType(), variable->isConstant(), variable->getLinkage(), nullptr,
        "", nullptr, variable->getThreadLocalMode(), variable->getAddressSpace());
    variableCopy->copyAttributesFrom(variable);
    copy = variableCopy;
  } else {
    const auto &function = llvm::cast<llvm::Function>(original);
    auto *functionCopy = llvm::Function::Create(function.getFunctionType(), function.getLinkage(),
                                                function.getAddressSpace(), "", &image);
    functionCopy->copyAttributesFrom(&function);
    copy = functionCopy;
  }
  if (staysVisible(original) && original.hasComdat()) {
    copy->setComdat(image.getOrInsertComdat(original.getComdat()->getName()));
    copy->getComdat()->setSelectionKind(original.getComdat()->getSelectionKind());
  }
  return copy;
}

static void copyBody(const llvm::Function &original, llvm::Function &copy,
                     llvm::ValueToValueMapTy &map, AbsentGlobals &absent) {
  for (auto [from, to] : llvm::zip_equal(original.args(), copy.args()))
    map[&from] = &to;
  llvm::SmallVector<llvm::ReturnInst *> returns;
  llvm::CloneFunctionInto(&copy, &original, map, llvm::CloneFunctionChangeType::ClonedModule,
                          returns, "", nullptr, nullptr, &absent);
  copy.removeFnAttr(UnitAttribute);
  for (llvm::Instruction &instruction : llvm::instructions(copy))
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      call->removeFnAttr(CallPathAttribute);
}

static void copyValue(const llvm::GlobalVariable &original, llvm::GlobalVariable &copy,
                      llvm::ValueMapper &mapper) {
  copy.setInitializer(mapper.mapConstant(*original.getInitializer()));
  copy.copyMetadata(&original, 0);
  mapper.remapGlobalObjectMetadata(copy);
}

/// Of module flags with one key, the first wins. Compile units are only for code that refers to
/// them.
static void copyNamedMetadata(llvm::ArrayRef<const LinkedUnit *> units, llvm::Module &image,
                              llvm::ValueMapper &mapper, bool withCompileUnits) {
  llvm::DenseSet<std::pair<const llvm::NamedMDNode *, const llvm::Metadata *>> seen;
  for (const LinkedUnit *unit : units)
    for (const auto &[name, nodes] : unit->namedMetadata) {
      if (!withCompileUnits && name == "llvm.dbg.cu")
        continue;
      llvm::NamedMDNode *list = image.getOrInsertNamedMetadata(name);
      for (const llvm::MDNode *node : nodes)
        if (seen.insert({list, name == "llvm.module.flags" ? node->getOperand(1).get() : node})
                .second)
          list->addOperand(mapper.mapMDNode(*node));
    }
}

std::unique_ptr<llvm::Module> PartExtractor::extract(llvm::ArrayRef<llvm::Function *> kernels) {
  const Contents contents = contentsFor(kernels);
  auto image = std::make_unique<llvm::Module>("image", linked.getContext());
  image->setTargetTriple(linked.getTargetTriple());
  image->setDataLayout(linked.getDataLayout());

  llvm::ValueToValueMapTy map;
  for (const llvm::GlobalValue *value : contents.values)
    map[value] = declareIn(*image, *llvm::cast<llvm::GlobalObject>(value));
  // Debuggers and coverage tools need the real names, and their data holds lines anyway.
  const bool hasDebugging = llvm::any_of(contents.values, hasDebugInformation);
  const bool keepsNames = hasDebugging || llvm::any_of(contents.units, [](const LinkedUnit *unit) {
                            return !unit->retained.empty();
                          });
  if (!keepsNames)
    names.numberClasses(contents.values.getArrayRef(), map);
  // Where names collide, a local symbol gives way.
  for (const bool isLocal : {false, true})
    for (const auto [place, value] : llvm::enumerate(contents.values))
      if (value->hasLocalLinkage() == isLocal)
        map[value]->setName(hasIdentity(*value) ? value->getName().str()
                            : keepsNames || needsName(*llvm::cast<llvm::GlobalObject>(value))
                                ? originalNameOf(*value).str()
                                : names.nameOf(*value, place));

  AbsentGlobals absent;
  llvm::ValueMapper mapper(map, llvm::RF_None, nullptr, &absent);
  for (const llvm::GlobalValue *value : contents.values) {
    if (value->isDeclaration())
      continue;
    auto *copy = llvm::cast<llvm::GlobalObject>(map[value]);
    if (const auto *function = llvm::dyn_cast<llvm::Function>(value))
      copyBody(*function, *llvm::cast<llvm::Function>(copy), map, absent);
    else
      copyValue(*llvm::cast<llvm::GlobalVariable>(value), *llvm::cast<llvm::GlobalVariable>(copy),
                mapper);
    if (!copy->hasLocalLinkage() && !staysVisible(*copy))
      copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  }

  copyNamedMetadata(contents.units.getArrayRef(), *image, mapper, hasDebugging);
  std::vector<llvm::GlobalValue *> retained;
  for (const LinkedUnit *unit : contents.units)
    for (const llvm::GlobalVariable *variable : unit->retained)
      retained.push_back(llvm::cast<llvm::GlobalValue>(map[variable]));
  llvm::appendToUsed(*image, retained);
  return image;
}

} // namespace dpcxx
