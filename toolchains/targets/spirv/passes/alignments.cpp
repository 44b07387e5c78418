#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace dpcxx::spirv {

/// LLVM's back end keeps a private variable's alignment in a signed byte, and drivers place local
/// variables with the alignment of their widest vector at best.
static constexpr Align LargestAlignment = Align::Constant<64>();

static Type *withSlack(LLVMContext &context, uint64_t size, Align alignment) {
  return ArrayType::get(Type::getInt8Ty(context),
                        size + alignment.value() - LargestAlignment.value());
}

/// Points the uses of `variable` in a function to the first address in it that is aligned.
static void roundUp(Value &variable, Align alignment, Instruction &position) {
  IRBuilder<> builder(&position);
  SmallVector<Use *> uses;
  for (Use &use : variable.uses())
    if (auto *user = dyn_cast<Instruction>(use.getUser());
        user && user->getFunction() == position.getFunction())
      uses.push_back(&use);
  if (uses.empty())
    return;
  // As an instruction, so that nothing folds it by the alignment that was promised.
  Value *address = builder.Insert(new PtrToIntInst(&variable, builder.getInt64Ty()));
  Value *gap = builder.CreateAnd(builder.CreateNeg(address), alignment.value() - 1);
  Value *aligned = builder.CreateInBoundsPtrAdd(&variable, gap);
  for (Use *use : uses)
    if (!cast<Instruction>(use->getUser())->isLifetimeStartOrEnd())
      use->set(aligned);
}

void alignLargeVariables(Module &module) {
  const DataLayout &layout = module.getDataLayout();
  for (Function &function : module)
    for (AllocaInst *variable : collect<AllocaInst>(function)) {
      const Align alignment = variable->getAlign();
      const std::optional<TypeSize> size = variable->getAllocationSize(layout);
      if (alignment <= LargestAlignment || !size)
        continue;
      variable->setAllocatedType(withSlack(module.getContext(), *size, alignment));
      variable->setOperand(0, ConstantInt::get(variable->getArraySize()->getType(), 1));
      variable->setAlignment(LargestAlignment);
      Instruction *position = variable;
      while (isa<AllocaInst>(position))
        position = position->getNextNode();
      roundUp(*variable, alignment, *position);
    }
  for (GlobalVariable &variable : module.globals()) {
    const Align alignment = variable.getAlign().valueOrOne();
    if (variable.getAddressSpace() != Local || alignment <= LargestAlignment)
      continue;
    variable.replaceInitializer(UndefValue::get(withSlack(
        module.getContext(), layout.getTypeAllocSize(variable.getValueType()), alignment)));
    variable.setAlignment(LargestAlignment);
    convertUsersOfConstantsToInstructions(&variable);
    for (Function &function : module)
      if (!function.isDeclaration())
        roundUp(variable, alignment, *function.front().getFirstNonPHIOrDbgOrAlloca());
  }
}

} // namespace dpcxx::spirv
