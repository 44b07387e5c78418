#include "toolchains/targets/spirv/passes/expressible.hpp"

#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/IR/Operator.h>

using namespace llvm;

namespace dpcxx::spirv {

static AttributeList keepExpressible(LLVMContext &context, AttributeList attributes) {
  AttributeList kept;
  for (const unsigned index : attributes.indexes())
    for (const Attribute::AttrKind kind : {Attribute::Alignment, Attribute::ByVal,
                                           Attribute::NoInline, Attribute::SExt, Attribute::ZExt})
      if (attributes.hasAttributeAtIndex(index, kind) &&
          (kind != Attribute::Alignment || index != AttributeList::ReturnIndex))
        kept =
            kept.addAttributeAtIndex(context, index, attributes.getAttributeAtIndex(index, kind));
  return kept;
}

static void keepExpressible(Instruction &instruction) {
  instruction.setName("");
  instruction.dropUnknownNonDebugMetadata();
  if (auto *call = dyn_cast<CallInst>(&instruction)) {
    call->setAttributes(keepExpressible(call->getContext(), call->getAttributes())
                            .removeFnAttributes(call->getContext()));
    call->setCallingConv(CallingConv::SPIR_FUNC);
    call->setTailCall(false);
  }
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    address->setNoWrapFlags(address->isInBounds() ? GEPNoWrapFlags::inBounds()
                                                  : GEPNoWrapFlags::none());
  } else if (!isa<BinaryOperator>(instruction) || isa<PossiblyDisjointInst>(instruction)) {
    instruction.dropPoisonGeneratingFlags();
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
  }
}

static void addNamedMetadata(Module &module, StringRef name, ArrayRef<uint32_t> values) {
  SmallVector<Metadata *> operands;
  for (const uint32_t value : values)
    operands.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(module.getContext()), value)));
  module.getOrInsertNamedMetadata(name)->addOperand(MDNode::get(module.getContext(), operands));
}

void keepOnlyExpressible(Module &module, bool allowContraction) {
  for (NamedMDNode &node : make_early_inc_range(module.named_metadata()))
    node.eraseFromParent();
  constexpr uint32_t OpenClCpp = 4, LanguageVersion = 100000;
  addNamedMetadata(module, "spirv.Source", {OpenClCpp, LanguageVersion});
  if (allowContraction)
    module.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");

  for (GlobalObject &object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setSection("");
    object.setVisibility(GlobalValue::DefaultVisibility);
    // Drivers take a function called `min` or `dot` for their own. Profilers look for their stubs.
    if (object.hasLocalLinkage() && object.getAddressSpace() != Local &&
        !object.getName().starts_with("__itt_"))
      object.setName("dpcxx." + object.getName().str());
  }
  module.getComdatSymbolTable().clear();
  for (GlobalVariable &variable : module.globals()) {
    variable.setAttributes({});
    variable.clearMetadata();
  }
  for (Function &function : module) {
    function.setAttributes(keepExpressible(module.getContext(), function.getAttributes()));
    if (!function.hasKernelCallingConv()) {
      function.setCallingConv(CallingConv::SPIR_FUNC);
      function.clearMetadata();
    }
    for (BasicBlock &block : function) {
      block.setName("");
      for (Instruction &instruction : block)
        keepExpressible(instruction);
    }
  }
}

} // namespace dpcxx::spirv
