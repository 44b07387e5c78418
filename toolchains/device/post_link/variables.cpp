// Specialization constants and device globals: variables that host and device code both name.
#include "runtime/abi/annotation_switch.hpp"
#include "runtime/include/sycl/detail/kernel_abi.hpp"
#include "toolchains/device/device_abi.hpp"
#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Endian.h>

#include <cstddef>

namespace dpcxx {

constexpr unsigned WordSize = 4;

static bool anyArguments(const llvm::CallInst &) { return true; }

/// Loads a pointer from the launch information of the kernel that the builder is in.
static llvm::Value *loadFromLaunch(llvm::IRBuilder<> &builder, size_t offset) {
  llvm::Function *kernel = builder.GetInsertBlock()->getParent();
  return builder.CreateLoad(
      builder.getPtrTy(genericAddressSpace(*kernel->getParent())),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), kernel->getArg(1), offset));
}

static llvm::GlobalVariable *variableReadBy(const llvm::CallInst &call) {
  return llvm::dyn_cast<llvm::GlobalVariable>(call.getArgOperand(0)->stripPointerCasts());
}

static llvm::Expected<std::string> defaultValueOf(llvm::GlobalVariable &variable, uint64_t size) {
  std::string bytes;
  for (uint64_t offset = 0; offset < size; ++offset) {
    const llvm::Constant *byte =
        variable.hasInitializer()
            ? llvm::ConstantFoldLoadFromConst(variable.getInitializer(),
                                              llvm::Type::getInt8Ty(variable.getContext()),
                                              llvm::APInt(64, offset), variable.getDataLayout())
            : nullptr;
    if (!llvm::isa_and_nonnull<llvm::ConstantInt, llvm::UndefValue>(byte))
      return llvm::createStringError("the initial value of '" + llvm::demangle(variable.getName()) +
                                     "' is unknown to device code, or holds an address");
    const auto *number = llvm::dyn_cast<llvm::ConstantInt>(byte);
    bytes.push_back(static_cast<char>(number ? number->getZExtValue() : 0));
  }
  return bytes;
}

using Layout = std::vector<ImageProperties::SpecializationConstant>;

/// Returns the constant's index. An earlier part of the image may have added it.
static size_t add(Layout &layout, llvm::StringRef symbol, std::string defaultValue) {
  const auto known = llvm::find_if(layout, [&](const auto &each) { return each.symbol == symbol; });
  if (known != layout.end())
    return known - layout.begin();
  const uint32_t end =
      layout.empty() ? 0 : layout.back().offset + layout.back().defaultValue.size();
  layout.push_back({symbol.str(), llvm::alignTo<WordSize>(end), std::move(defaultValue)});
  return layout.size() - 1;
}

static llvm::Value *nativeConstant(llvm::IRBuilder<> &builder, uint32_t id,
                                   llvm::Constant *defaultValue) {
  return DeviceAbi::of(*builder.GetInsertBlock()->getModule())
      .specializationConstant(builder, id, defaultValue);
}

/// Each of these two gives the address of the constant's bytes.
static llvm::Value *readNative(llvm::IRBuilder<> &builder, const Layout::value_type &constant) {
  std::string bytes = constant.defaultValue;
  bytes.resize(llvm::alignTo(bytes.size(), WordSize));
  auto *type = llvm::ArrayType::get(builder.getInt32Ty(), bytes.size() / WordSize);
  llvm::BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::Value *words = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    const uint32_t word = llvm::support::endian::read32le(&bytes[size_t{index} * WordSize]);
    builder.CreateStore(
        nativeConstant(builder, constant.offset / WordSize + index, builder.getInt32(word)),
        builder.CreateConstInBoundsGEP2_32(type, words, 0, index));
  }
  return words;
}

static llvm::Value *readEmulated(llvm::IRBuilder<> &builder, const Layout::value_type &constant) {
  llvm::Value *values = loadFromLaunch(builder, offsetof(abi::LaunchInfo, specializationConstants));
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), values, constant.offset);
}

static llvm::Error lowerReads(llvm::Module &image, Layout &layout) {
  auto reads =
      exposeBuiltinCalls(image, ReadSpecializationConstant, [](const llvm::CallInst &call) {
        return variableReadBy(call) && llvm::isa<llvm::ConstantInt>(call.getArgOperand(2));
      });
  if (!reads)
    return reads.takeError();
  const auto read = DeviceAbi::of(image).hasSpecializationConstants() ? readNative : readEmulated;
  llvm::MapVector<llvm::GlobalVariable *, size_t> indices;
  for (llvm::CallInst *call : *reads) {
    llvm::GlobalVariable *variable = variableReadBy(*call);
    const uint64_t size = llvm::cast<llvm::ConstantInt>(call->getArgOperand(2))->getZExtValue();
    if (!indices.contains(variable)) {
      auto defaultValue = defaultValueOf(*variable, size);
      if (!defaultValue)
        return defaultValue.takeError();
      indices[variable] = add(layout, variable->getName(), std::move(*defaultValue));
    }
    llvm::IRBuilder<> builder(call);
    builder.CreateMemCpy(call->getArgOperand(1), std::nullopt,
                         read(builder, layout[indices[variable]]), llvm::Align(WordSize), size);
    call->eraseFromParent();
  }
  for (auto [variable, index] : indices) {
    // What remains with the attribute is a device global.
    variable->setAttributes({});
    variable->setName("specialization_id." + llvm::Twine(index));
    eraseIfUnused(variable);
  }
  eraseIfUnused(image.getFunction(ReadSpecializationConstant));
  return llvm::Error::success();
}

static llvm::Error lowerAnnotationSwitch(llvm::Module &image, Layout &layout) {
  llvm::Function *builtin = image.getFunction(AnnotationsEnabled);
  if (!builtin)
    return llvm::Error::success();
  const bool isNative = DeviceAbi::of(image).hasSpecializationConstants();
  size_t index = 0;
  if (!isNative) {
    if (llvm::Error error = inlineIntoKernels(
            image, [&](const llvm::Function &function) { return &function == builtin; }))
      return error;
    index = add(layout, AnnotationSwitchSymbol, std::string(1, '\0'));
  }
  for (llvm::User *user : llvm::make_early_inc_range(builtin->users())) {
    auto *call = llvm::cast<llvm::CallInst>(user);
    llvm::IRBuilder<> builder(call);
    llvm::Value *value =
        isNative ? nativeConstant(builder, abi::AnnotationsId, builder.getInt8(0))
                 : builder.CreateLoad(builder.getInt8Ty(), readEmulated(builder, layout[index]));
    call->replaceAllUsesWith(builder.CreateIsNotNull(value));
    call->eraseFromParent();
  }
  builtin->eraseFromParent();
  return llvm::Error::success();
}

llvm::Error lowerSpecializationConstants(llvm::Module &image, ImageProperties &properties) {
  if (llvm::Error error = lowerReads(image, properties.specializationConstants))
    return error;
  return lowerAnnotationSwitch(image, properties.specializationConstants);
}

/// Device code never reads the variable itself, so it can hold its own index in the table. Then
/// a reference to it may go anywhere, and where it is known the optimiser folds the index.
static void replaceByIndex(llvm::GlobalVariable &variable, uint32_t index) {
  llvm::Type *type = llvm::Type::getInt32Ty(variable.getContext());
  variable.replaceInitializer(llvm::ConstantInt::get(type, index));
  variable.setConstant(true);
  variable.setExternallyInitialized(false);
  variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(WordSize)));
  variable.setAttributes({});
  variable.clearMetadata();
  // Its symbol may hold its unit's id, which changes with any edit.
  variable.setName("device_global." + llvm::Twine(index));
}

static llvm::Error describeDeviceOnly(llvm::GlobalVariable &variable, ImageProperties &properties) {
  ImageProperties::DeviceOnlyGlobal &global = properties.deviceOnlyGlobals.emplace_back();
  global.symbol = variable.getName();
  global.size = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
  if (variable.getInitializer()->isNullValue())
    return llvm::Error::success();
  return defaultValueOf(variable, global.size).moveInto(global.initialValue);
}

llvm::Error lowerDeviceGlobals(llvm::Module &image, ImageProperties &properties) {
  auto calls = exposeBuiltinCalls(image, DeviceGlobalAddress, anyArguments);
  if (!calls)
    return calls.takeError();
  if (calls->empty())
    return llvm::Error::success();
  for (llvm::GlobalVariable &variable : image.globals())
    if (variable.hasAttribute(VariableAttribute)) {
      std::vector<std::string> &table = properties.deviceGlobals;
      const size_t index = llvm::find(table, variable.getName()) - table.begin();
      if (index == table.size()) {
        table.push_back(variable.getName().str());
        if (variable.hasAttribute(DeviceOnlyAttribute))
          if (llvm::Error error = describeDeviceOnly(variable, properties))
            return error;
      }
      replaceByIndex(variable, index);
    }
  for (llvm::CallInst *call : *calls) {
    llvm::IRBuilder<> builder(call);
    llvm::Value *index = builder.CreateLoad(builder.getInt32Ty(), call->getArgOperand(0));
    llvm::Value *table = loadFromLaunch(builder, offsetof(abi::LaunchInfo, deviceGlobals));
    llvm::LoadInst *address = builder.CreateLoad(
        call->getType(), builder.CreateInBoundsGEP(call->getType(), table, index));
    address->setMetadata(llvm::LLVMContext::MD_invariant_load,
                         llvm::MDNode::get(image.getContext(), {}));
    call->replaceAllUsesWith(address);
    call->eraseFromParent();
  }
  eraseIfUnused(image.getFunction(DeviceGlobalAddress));
  return llvm::Error::success();
}

} // namespace dpcxx
