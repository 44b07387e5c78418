// Variables and addresses.
#include "toolchains/targets/spirv/passes/entry_points.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/NoFolder.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::spirv {

/// The largest integer of at most 8 bytes whose size divides both numbers.
static IntegerType *unitFor(LLVMContext &context, uint64_t first, uint64_t second) {
  return IntegerType::get(context, 8 * MinAlign(MinAlign(first, second), 8));
}

static ArrayType *flatType(LLVMContext &context, uint64_t size, Align alignment) {
  IntegerType *unit = unitFor(context, size, alignment.value());
  return ArrayType::get(unit, std::max<uint64_t>(size * 8 / unit->getBitWidth(), 1));
}

namespace {

/// An initialiser as bytes, and the addresses that belong among them.
struct Contents {
  std::vector<uint8_t> bytes;
  std::vector<std::pair<uint64_t, llvm::Constant *>> addresses;

  void write(const DataLayout &layout, llvm::Constant *value, uint64_t offset) {
    Type *type = value->getType();
    if (value->isNullValue() || isa<UndefValue>(value))
      return;
    if (auto *data = dyn_cast<ConstantDataSequential>(value)) {
      copy(data->getRawDataValues(), bytes.data() + offset);
    } else if (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0) {
      Type *integer = Type::getIntNTy(type->getContext(), type->getPrimitiveSizeInBits());
      write(layout, ConstantFoldCastOperand(Instruction::BitCast, value, integer, layout), offset);
    } else if (type->isAggregateType() || type->isVectorTy()) {
      auto *structure = dyn_cast<StructType>(type);
      for (unsigned i = 0; llvm::Constant *element = value->getAggregateElement(i); ++i)
        write(layout, element,
              offset + (structure ? layout.getStructLayout(structure)->getElementOffset(i)
                                  : layout.getTypeAllocSize(element->getType()) * i));
    } else if (isa<ConstantInt, ConstantFP>(value)) {
      const APInt bits = isa<ConstantInt>(value)
                             ? cast<ConstantInt>(value)->getValue()
                             : cast<ConstantFP>(value)->getValueAPF().bitcastToAPInt();
      StoreIntToMemory(bits, bytes.data() + offset, layout.getTypeStoreSize(type));
    } else if (!isa<Function>(value->stripPointerCasts())) {
      // Device code makes no indirect calls, so a table of functions may stay empty.
      addresses.emplace_back(offset, value);
    }
  }

  /// An instruction has fewer than 65,536 operands, so a long array is made of rows.
  llvm::Constant *toConstant(LLVMContext &context) {
    constexpr size_t RowSize = 8 * 8192;
    const size_t rowSize = std::min(bytes.size(), RowSize);
    bytes.resize(alignTo(bytes.size(), rowSize));
    SmallVector<llvm::Constant *> rows;
    for (size_t offset = 0; offset < bytes.size(); offset += rowSize)
      rows.push_back(ConstantDataArray::getRaw(toStringRef(ArrayRef(bytes).slice(offset, rowSize)),
                                               rowSize / 8, Type::getInt64Ty(context)));
    return rows.size() == 1
               ? rows.front()
               : ConstantArray::get(ArrayType::get(rows.front()->getType(), rows.size()), rows);
  }
};

void collectUsers(Value &value, SmallPtrSetImpl<Value *> &users) {
  for (User *user : value.users()) {
    auto *instruction = dyn_cast<Instruction>(user);
    Value *owner = instruction ? static_cast<Value *>(instruction->getFunction()) : user;
    if (users.insert(owner).second)
      collectUsers(*owner, users);
  }
}

/// Intel's GPUs put a kernel's local accessors after its local variables, and align them by no more
/// than 32 bytes. So the variables must end where the accessors may start.
uint64_t sizeUnitOf(GlobalVariable &variable) {
  SmallPtrSet<Value *, 16> users;
  if (variable.getAddressSpace() == Local)
    collectUsers(variable, users);
  const auto hasAccessors = [](Value *user) {
    const auto *kernel = dyn_cast<Function>(user);
    return kernel && kernel->getCallingConv() == CallingConv::SPIR_KERNEL &&
           kernel->arg_size() > LocalMemoryParameter;
  };
  return any_of(users, hasAccessors) ? LocalMemoryAlignment : 8;
}

} // namespace

// Neither the engines nor the drivers cope with addresses in an initialiser. Instead, each
// function that can be entered from outside and reaches the variable begins by storing them.
void flattenGlobals(Module &module) {
  const DataLayout &layout = module.getDataLayout();
  std::vector<std::pair<GlobalVariable *, Contents>> variables;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.isDeclaration() || variable.getAddressSpace() == Constant)
      continue;
    Contents contents;
    const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
    contents.bytes.resize(alignTo(std::max<uint64_t>(size, 1), sizeUnitOf(variable)));
    contents.write(layout, variable.getInitializer(), 0);
    SmallPtrSet<Value *, 16> users;
    if (!contents.addresses.empty())
      collectUsers(variable, users);
    for (Function &function : module) {
      if (!users.contains(&function) || function.hasLocalLinkage())
        continue;
      IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      for (const auto &[offset, address] : contents.addresses)
        builder.CreateAlignedStore(address, addBytes(builder, &variable, offset),
                                   commonAlignment(Align(8), offset));
    }
    variables.emplace_back(&variable, std::move(contents));
  }
  for (auto &[variable, contents] : variables) {
    variable->setAlignment(std::max(layout.getPreferredAlign(variable), Align(8)));
    variable->setConstant(variable->isConstant() && contents.addresses.empty());
    variable->replaceInitializer(
        variable->getAddressSpace() == Local
            ? UndefValue::get(flatType(module.getContext(), contents.bytes.size(), Align(8)))
            : contents.toConstant(module.getContext()));
  }
}

static void flattenAddress(GetElementPtrInst &address) {
  Type *element = address.getSourceElementType();
  if (address.getNumIndices() == 1 && address.getOperand(1)->getType()->isIntegerTy(64) &&
      element->isIntegerTy() && !element->isIntegerTy(1) && isLegalScalar(element))
    return;
  SmallMapVector<Value *, APInt, 4> terms;
  APInt offset(64, 0);
  if (!address.collectOffset(address.getDataLayout(), 64, terms, offset))
    return;
  uint64_t multiples = offset.getZExtValue();
  for (const APInt &scale : make_second_range(terms))
    multiples |= scale.getZExtValue();
  IntegerType *unit = unitFor(address.getContext(), multiples, 0);
  const int64_t unitSize = unit->getBitWidth() / 8;
  const bool noWrap = address.isInBounds();
  IRBuilder<NoFolder> builder(&address);
  Value *index =
      terms.empty() || !offset.isZero() ? builder.getInt(offset.sdiv(unitSize)) : nullptr;
  for (const auto &[value, scale] : terms) {
    Value *term = IRBuilder<>(&address).CreateSExtOrTrunc(value, builder.getInt64Ty());
    if (scale != unitSize)
      term = builder.CreateMul(term, builder.getInt(scale.sdiv(unitSize)), "", false, noWrap);
    index = index ? builder.CreateAdd(term, index, "", false, noWrap) : term;
  }
  replace(address, builder.CreateGEP(unit, address.getPointerOperand(), index, "",
                                     noWrap ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none()));
}

static AttributeList withFlatTypes(AttributeList attributes, unsigned count, const Module &module) {
  LLVMContext &context = module.getContext();
  for (unsigned i = 0; i < count; ++i) {
    attributes = attributes.removeParamAttribute(context, i, Attribute::StructRet);
    Type *type = attributes.getParamByValType(i);
    if (!type)
      continue;
    const DataLayout &layout = module.getDataLayout();
    const Align alignment = attributes.getParamAlignment(i).value_or(layout.getABITypeAlign(type));
    ArrayType *flat = flatType(context, layout.getTypeAllocSize(type), alignment);
    const std::string name = formatv("words{0}x{1}", flat->getElementType()->getIntegerBitWidth(),
                                     flat->getNumElements());
    StructType *named = StructType::getTypeByName(context, name);
    attributes = attributes.replaceAttributeTypeAtIndex(
        context, AttributeList::FirstArgIndex + i, Attribute::ByVal,
        named ? named : StructType::create({flat}, name));
  }
  return attributes;
}

void flattenAddresses(Function &function) {
  const Module &module = *function.getParent();
  function.setAttributes(withFlatTypes(function.getAttributes(), function.arg_size(), module));
  for (Instruction *instruction : collect(function)) {
    if (auto *address = dyn_cast<GetElementPtrInst>(instruction)) {
      flattenAddress(*address);
    } else if (auto *call = dyn_cast<CallInst>(instruction)) {
      call->setAttributes(withFlatTypes(call->getAttributes(), call->arg_size(), module));
      if (Function *callee = call->getCalledFunction())
        callee->setAttributes(withFlatTypes(callee->getAttributes(), callee->arg_size(), module));
    } else if (auto *variable = dyn_cast<AllocaInst>(instruction)) {
      const std::optional<TypeSize> size = variable->getAllocationSize(module.getDataLayout());
      if (!size)
        continue;
      variable->setAllocatedType(flatType(function.getContext(), *size, variable->getAlign()));
      variable->setOperand(0, ConstantInt::get(Type::getInt32Ty(function.getContext()), 1));
      if (Instruction &first = function.front().front();
          &first != variable && !variable->isStaticAlloca())
        variable->moveBefore(first.getIterator());
    }
  }
}

void hidePointerTypes(Function &function) {
  for (Instruction *instruction : collect(function)) {
    IRBuilder<NoFolder> builder(instruction);
    const auto passAsInteger = [&](unsigned index) {
      Value *pointer = instruction->getOperand(index);
      instruction->setOperand(index, isa<ConstantPointerNull>(pointer)
                                         ? builder.getInt64(0)
                                         : builder.CreatePtrToInt(pointer, builder.getInt64Ty()));
    };
    if (auto *load = dyn_cast<LoadInst>(instruction); load && load->getType()->isPointerTy()) {
      Value *bits = builder.CreateAlignedLoad(builder.getInt64Ty(), load->getPointerOperand(),
                                              load->getAlign(), load->isVolatile());
      replace(*load, builder.CreateIntToPtr(bits, load->getType()));
    } else if (isa<StoreInst, ICmpInst>(instruction) &&
               instruction->getOperand(0)->getType()->isPointerTy()) {
      passAsInteger(0);
      if (isa<ICmpInst>(instruction))
        passAsInteger(1);
    } else if (auto *cast = dyn_cast<AddrSpaceCastInst>(instruction)) {
      // A cast goes to or from the generic address space.
      if (cast->getSrcAddressSpace() != Generic && cast->getDestAddressSpace() != Generic)
        cast->setOperand(
            0, builder.CreateAddrSpaceCast(cast->getOperand(0), builder.getPtrTy(Generic)));
    }
  }
}

} // namespace dpcxx::spirv
