#include "toolchains/targets/cpu/vectorizer/calls.hpp"

#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr StringLiteral KindAttribute = "dpcxx-shape", StrideAttribute = "dpcxx-stride",
                               VersionMetadata = "dpcxx.vector-version";

static size_t leafCountOf(Type *type) { return leafTypesOf(type).size(); }

StringRef findObstacleToCall(const CallInst &call) {
  constexpr size_t MostLeaves = 128;
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return "its target is not known";
  if (callee->isDeclaration() || callee->isInterposable())
    return "it has no vector form here";
  if (callee->hasOptNone())
    return "the function is not optimised";
  size_t leaves = leafCountOf(call.getType());
  for (const Argument &parameter : callee->args())
    leaves += leafCountOf(parameter.getType());
  if (callee->isVarArg() || leaves > MostLeaves)
    return "it has too many arguments";
  const auto isTied = [](const BasicBlock &block) {
    return block.hasAddressTaken() || block.getTerminatingMustTailCall();
  };
  return any_of(*callee, isTied) ? "the function has a computed jump or a forced tail call" : "";
}

/// As the inliner does, since the lanes' copies cannot be the call's business.
static void copyOnEntry(Argument &parameter, Type *type, Align alignment) {
  IRBuilder<> builder(&parameter.getParent()->getEntryBlock().front());
  builder.SetCurrentDebugLocation({});
  const DataLayout &layout = parameter.getParent()->getDataLayout();
  AllocaInst *own = builder.CreateAlloca(type);
  own->setAlignment(std::max(alignment, own->getAlign()));
  parameter.replaceAllUsesWith(own);
  builder.CreateMemCpy(own, own->getAlign(), &parameter, alignment, layout.getTypeAllocSize(type));
  // A tail call promises to touch none of its caller's variables.
  for (Instruction &instruction : instructions(parameter.getParent()))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      call->setTailCall(false);
}

Function *copyForGang(Function &callee, ArrayRef<Shape> arguments) {
  LLVMContext &context = callee.getContext();
  SmallVector<Type *> types(callee.getFunctionType()->params());
  types.push_back(Type::getInt64Ty(context));
  size_t slots = 0;
  for (const auto [parameter, shape] : zip_equal(callee.args(), arguments)) {
    if (shape.kind == Shape::Likely)
      types.push_back(Type::getInt1Ty(context));
    if (shape.kind != Shape::Exact)
      slots += leafCountOf(parameter.getType());
  }
  types.append(std::max(slots, leafCountOf(callee.getReturnType())), PointerType::get(context, 0));
  Function *version = Function::Create(FunctionType::get(callee.getReturnType(), types, false),
                                       GlobalValue::InternalLinkage, callee.getName() + ".gang",
                                       callee.getParent());
  ValueToValueMapTy mapping;
  for (const auto [from, to] : zip(callee.args(), version->args()))
    mapping[&from] = &to;
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(version, &callee, mapping, CloneFunctionChangeType::LocalChangesOnly, returns);
  version->setVisibility(GlobalValue::DefaultVisibility);
  version->setDSOLocal(true);
  version->setCallingConv(CallingConv::C);

  // What was known of the arguments, the result and memory holds for one work-item.
  AttrBuilder kept(context, callee.getAttributes().getFnAttrs());
  for (const Attribute::AttrKind kind :
       {Attribute::Memory, Attribute::Speculatable, Attribute::AllocSize, Attribute::AllocKind})
    kept.removeAttribute(kind);
  version->setAttributes(AttributeList::get(context, AttributeList::FunctionIndex, kept));
  for (const auto [from, to, shape] : zip(callee.args(), version->args(), arguments)) {
    to.addAttr(Attribute::get(context, KindAttribute, std::to_string(shape.kind)));
    to.addAttr(Attribute::get(context, StrideAttribute, std::to_string(shape.stride)));
    if (from.hasByValAttr())
      copyOnEntry(to, from.getParamByValType(), from.getParamAlign().valueOrOne());
  }
  return version;
}

static bool isOwnParameter(const Argument &parameter) {
  return parameter.hasAttribute(KindAttribute);
}

Shape shapeOfParameter(const Argument &parameter) {
  if (!isOwnParameter(parameter))
    return Uniform;
  const auto number = [&](StringRef name) {
    return std::stoll(parameter.getAttributes().getAttribute(name).getValueAsString().str());
  };
  return {Shape::Kind(number(KindAttribute)), number(StrideAttribute)};
}

void setVectorVersion(CallInst &call, Function *version) {
  call.setMetadata(VersionMetadata,
                   version ? MDNode::get(call.getContext(), ValueAsMetadata::get(version))
                           : nullptr);
}

Function *vectorVersionOf(const Instruction &call) {
  const MDNode *node = isa<CallInst>(call) ? call.getMetadata(VersionMetadata) : nullptr;
  return node ? mdconst::extract<Function>(node->getOperand(0)) : nullptr;
}

Leaves callVectorVersion(Gang &gang, CallInst &call) {
  IRBuilder<> &builder = gang.builder;
  Function &version = *vectorVersionOf(call);
  SmallVector<Value *> operands, conditions, vectors;
  for (const auto [argument, parameter] : zip(call.args(), version.args())) {
    const Shape shape = shapeOfParameter(parameter);
    assert(join(shape, gang.shapeOf(argument)) == shape);
    operands.push_back(shape.isAffine() ? gang.baseOf(argument)
                                        : PoisonValue::get(argument->getType()));
    if (shape.kind == Shape::Likely)
      conditions.push_back(gang.conditionOf(argument));
    if (shape.kind != Shape::Exact)
      vectors.append(gang.vectorsOf(argument));
  }
  operands.push_back(builder.CreateZExt(gang.bitsOf(gang.mask), builder.getInt64Ty()));
  operands.append(conditions);
  for (unsigned slot = 0; operands.size() != version.arg_size(); ++slot)
    operands.push_back(gang.scratch(slot));
  for (const auto [slot, vector] : enumerate(vectors))
    gang.spill(vector, gang.scratch(slot));

  ensureDebugLocation(builder);
  builder.CreateCall(&version, operands);
  Leaves results;
  for (Type *leaf : leafTypesOf(call.getType()))
    results.push_back(gang.reload(leaf, gang.scratch(results.size())));
  return results;
}

static Argument *firstSlotOf(Function &version) {
  return find_if(version.args(), [](const Argument &parameter) {
    return !isOwnParameter(parameter) && parameter.getType()->isPointerTy();
  });
}

void receiveArguments(Gang &gang, Function &version) {
  Argument *lanes = find_if_not(version.args(), isOwnParameter);
  gang.startWith(lanes);
  Argument *condition = lanes + 1, *slot = firstSlotOf(version);
  for (Argument &parameter : make_range(version.arg_begin(), lanes)) {
    const Shape shape = gang.shapeOf(&parameter);
    if (shape.kind == Shape::Exact)
      continue;
    Gang::Forms forms;
    if (shape.kind == Shape::Likely)
      forms = {&parameter, condition++};
    for (Type *leaf : leafTypesOf(parameter.getType()))
      forms.vectors.push_back(gang.reload(leaf, slot++));
    gang.define(parameter, std::move(forms));
  }
}

void passResult(Gang &gang, ReturnInst &exit) {
  if (!exit.getReturnValue())
    return;
  Argument *slot = firstSlotOf(*exit.getFunction());
  for (Value *vector : gang.vectorsOf(exit.getReturnValue())) {
    Value *earlier = gang.reload(vector->getType()->getScalarType(), slot);
    gang.spill(gang.builder.CreateSelect(gang.mask, vector, earlier), slot++);
  }
}

} // namespace dpcxx::cpu
