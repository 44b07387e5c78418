// Where the IR does not show a pointer's address space, the kernel compares the pointer with the
// bounds of its own objects. SPIR-V has an instruction for the question, but drivers for CPUs
// answer yes to every space.
//
// All local memory belongs to the entry point. So does every private object that a query can meet:
// the function that owns it is a caller of the query, and these have all been inlined.
#include "toolchains/targets/spirv/passes/address_spaces.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/entry_points.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace dpcxx::spirv {

/// The address spaces that a pointer may come from; `Generic` stands for an unknown source.
static SmallSet<unsigned, 4> sourcesOf(Value *pointer) {
  SmallSet<unsigned, 4> spaces;
  SmallSetVector<Value *, 8> seen;
  seen.insert(pointer);
  for (size_t i = 0; i < seen.size(); ++i) {
    Value *value = seen[i];
    const unsigned space = value->getType()->getPointerAddressSpace();
    if (space != Generic || !isa<PHINode, SelectInst, GEPOperator, AddrSpaceCastOperator>(value)) {
      spaces.insert(space);
      continue;
    }
    for (Value *operand : cast<User>(value)->operands())
      if (operand->getType()->isPointerTy())
        seen.insert(operand);
  }
  return spaces;
}

/// Visits the entry point's local or private objects.
static void forEachObject(IRBuilderBase &builder, AddressSpace space,
                          function_ref<void(Value *start, Value *size)> visit) {
  Function &entry = *builder.GetInsertBlock()->getParent();
  assert(entry.hasKernelCallingConv());
  const DataLayout &layout = entry.getDataLayout();
  const auto sizeOf = [&](Type *type) { return builder.getInt64(layout.getTypeAllocSize(type)); };
  if (space == Private) {
    for (const Parameter parameter : {ClosureParameter, LaunchParameter})
      visit(entry.getArg(parameter), sizeOf(entry.getParamByValType(parameter)));
    for (AllocaInst *variable : collect<AllocaInst>(entry))
      if (variable->isStaticAlloca())
        visit(variable, builder.getInt64(*variable->getAllocationSize(layout)));
    return;
  }
  for (GlobalVariable &variable : entry.getParent()->globals())
    if (variable.getAddressSpace() == Local &&
        variable.getName().starts_with(localVariableName(entry)))
      visit(&variable, sizeOf(variable.getValueType()));
  if (entry.arg_size() > LocalMemoryParameter)
    visit(entry.getArg(LocalMemoryParameter),
          builder.CreateLoad(builder.getInt64Ty(),
                             addBytes(builder, entry.getArg(LaunchParameter),
                                      offsetof(abi::SpirVLaunch, localMemorySize))));
}

static Value *isIn(AddressSpace space, Value *pointer, IRBuilderBase &builder) {
  const SmallSet<unsigned, 4> sources = sourcesOf(pointer);
  if (!sources.contains(Generic) && (sources.size() == 1 || !sources.contains(space)))
    return builder.getInt1(sources.contains(space));
  if (space == Global) {
    Value *isLocal = isIn(Local, pointer, builder);
    return builder.CreateNot(builder.CreateOr(isLocal, isIn(Private, pointer, builder)));
  }
  Value *address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  Value *found = builder.getFalse();
  forEachObject(builder, space, [&](Value *start, Value *size) {
    Value *first = builder.CreatePtrToInt(builder.CreateAddrSpaceCast(start, pointer->getType()),
                                          builder.getInt64Ty());
    // The end of an array counts as a part of it.
    found = builder.CreateOr(builder.CreateICmpULE(builder.CreateSub(address, first), size), found);
  });
  return found;
}

void lowerAddressSpaceQueries(Module &module) {
  const std::pair<AddressSpace, StringRef> spaces[] = {
      {Local, "local"}, {Global, "global"}, {Private, "private"}};
  for (const auto &[space, name] : spaces)
    for (CallInst *call : callsTo(module, (AddressSpaceQuery + name).str())) {
      IRBuilder<> builder(call);
      replace(*call, isIn(space, call->getArgOperand(0), builder));
    }
}

} // namespace dpcxx::spirv
